import { formatMebibytes, parseMebibytes } from "./heap";
import type { Storage } from "./render-storage";
import { prefixOf, type ResolvedArgs, type SparkHistoryServerSpec } from "./spec";

export const STORE_PATH = "/var/spark-store";
export const COMPACTION = "spark.history.fs.eventLog.rolling.maxFilesToRetain";
const DRIVER_LOG_CLEANER = "spark.history.fs.driverlog.cleaner.enabled";

/** Spark's own pattern for redaction, and the names that the cloud connectors use. */
const CREDENTIAL_NAME = /secret|passw(or)?d|token|\bsas\b|(access|account|private|encryption|api)[._-]?key/i;

export function suggestsCredential(key: string): boolean {
  return CREDENTIAL_NAME.test(key);
}

/** Whether the server changes the log directory, which only one process may do. */
export function changesLogs(args: { cleaner?: { enabled?: unknown }; sparkConf?: object }): boolean {
  const conf = args.sparkConf ?? {};
  return args.cleaner?.enabled !== false || COMPACTION in conf || DRIVER_LOG_CLEANER in conf;
}

export function diskStoreOf({ diskStore }: Pick<ResolvedArgs, "diskStore">) {
  return diskStore === true ? {} : diskStore === false ? undefined : diskStore;
}

export interface PodRole {
  /** One of several replicas, which leave cleaning and compaction to another Pod. */
  reader: boolean;
  /** The keys of `sparkConf` that are in the Secret's properties file. */
  keysInSecret: readonly string[];
}

/** The properties for the command line, sorted. They win over the Secret's file. */
export function renderProperties(
  args: ResolvedArgs,
  spec: SparkHistoryServerSpec,
  storage: Storage,
  { reader, keysInSecret }: PodRole,
): [string, string][] {
  const store = diskStoreOf(args);
  const prefix = prefixOf(spec);
  const properties: Record<string, string | number | boolean | undefined> = {
    ...Object.fromEntries(Object.entries(storage.hadoop ?? {}).map(([key, value]) => [`spark.hadoop.${key}`, value])),
    "spark.history.fs.logDirectory": spec.logDirectory,
    "spark.history.fs.cleaner.enabled": spec.cleaner.enabled && !reader,
    "spark.history.fs.cleaner.maxAge": spec.cleaner.maxAge,
    "spark.history.fs.cleaner.interval": spec.cleaner.interval,
    "spark.history.fs.cleaner.maxNum": spec.cleaner.maxNum,
    "spark.history.store.path": store && STORE_PATH,
    "spark.history.store.maxDiskUsage": store && formatMebibytes(parseMebibytes(store.maxDiskUsage) ?? 10 * 1024),
    // The first gives links the prefix, and the second gives it to redirects.
    "spark.ui.proxyBase": prefix === "" ? undefined : prefix,
    "spark.ui.proxyRedirectUri": spec.publicUrl ?? (prefix === "" ? undefined : "/"),
    ...args.sparkConf,
    ...Object.fromEntries(keysInSecret.map((key) => [key, undefined])),
  };
  if (reader && COMPACTION in properties) properties[COMPACTION] = 2 ** 31 - 1;
  if (reader && DRIVER_LOG_CLEANER in properties) properties[DRIVER_LOG_CLEANER] = false;
  return Object.keys(properties)
    .sort()
    .flatMap((key) => (properties[key] === undefined ? [] : [[key, String(properties[key])] as [string, string]]));
}

/**
 * JVM options as the value of a container's `SPARK_HISTORY_OPTS`. No shell sees it. It has two readers: the kubelet,
 * which expands `$(NAME)` and `$$`, and Spark's launcher, which splits at white space and knows quotes and backslashes.
 */
export function optionsVariable(options: readonly string[]): string {
  const forLauncher = options
    .map((option) => (/^[!#-&(-[\]-~]+$/.test(option) ? option : `"${option.replace(/["\\]/g, "\\$&")}"`))
    .join(" ")
    // The launcher aborts on these three letters anywhere, even in a directory's name.
    .replaceAll("Xmx", "X\\mx");
  return forLauncher.replace(/\$(?=[$(])/g, () => "$$");
}

const PROPERTY_ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r" };

/** A Java properties file. Validation has left nothing to escape in the keys. */
export function propertiesFile(properties: Record<string, string | undefined>): string {
  const escape = (value: string) => value.replace(/[\\\n\r]/g, (found) => PROPERTY_ESCAPES[found] ?? found);
  return Object.keys(properties)
    .sort()
    .map((key) => (properties[key] === undefined ? "" : `${key}=${escape(String(properties[key]))}\n`))
    .join("");
}
