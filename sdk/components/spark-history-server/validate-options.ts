import { field, isFields, type Fields } from "../../kube/object";
import { isKnown, listOf, mapOf, matching, rule, text, type Check } from "../../validation/checks";
import type { Problems } from "../../validation/problems";
import { SecretSafeProblems } from "../../validation/secret-safe-problems";
import { childPath } from "../../validation/spelling";
import { checkHeapFits, formatMebibytes, heapFor, parseMebibytes } from "./heap";
import { defaultResources } from "./spec";

const USE_HEAP = "Spark's launcher aborts on Xmx in its options. Set the heap with the argument heap.";

/** Spark reads a bare number as seconds, so `30` would delete every log at once. `6M` would be minutes, not months. */
export const duration = matching(
  /^[1-9]\d{0,8}(ms|s|m|min|h|d)$/,
  'Give a whole number above 0 and one of the units ms, s, m, min, h, d, such as "30d".',
);

export const size = rule((value) => parseMebibytes(value) !== undefined, 'Give a size such as "768m" or "2g".');

/** Only the end of a key counts, since one such as `aws.webIdentityTokenFile` names a path. */
const CREDENTIAL_OPTION = /^-D[^=]*(passw(or)?d|secret|token|(secret|access|account|api)[._-]?key)=./i;
const ON_COMMAND_LINE =
  "holds a credential, which the command line would show. Mount it from a Secret, and give -XX:VMOptionsFile=<path>.";

function isCredential(problems: Problems, option: string): boolean {
  return CREDENTIAL_OPTION.test(option) || (problems instanceof SecretSafeProblems && problems.isSecret(option));
}

/** An option may have a password, so messages leave it out. */
const javaOption: Check = (problems, path, value) => {
  if (!isKnown(value)) return;
  if (typeof value !== "string") problems.add(path, "is not a string. Give one whole option to an entry.");
  else if (value.includes("Xmx")) problems.add(path, `holds Xmx. ${USE_HEAP}`);
  else if (value.startsWith("-Dspark.")) problems.add(path, "sets a Spark property. Put it in sparkConf.");
  else if (!value.startsWith("-")) problems.add(path, 'does not start with "-". Give one whole option to an entry.');
  else if (isCredential(problems, value)) problems.add(path, ON_COMMAND_LINE);
};

export const javaOptions: Check = (problems, path, value) => {
  if (!isKnown(value) || Array.isArray(value)) listOf(javaOption)(problems, path, value);
  else problems.add(path, "is not a list. Give one whole option to an entry.");
};

const ARGUMENT_FOR_PROPERTY: Fields = {
  "spark.history.fs.logDirectory": "logDirectory",
  "spark.history.fs.cleaner.enabled": "cleaner.enabled",
  "spark.history.fs.cleaner.maxAge": "cleaner.maxAge",
  "spark.history.fs.cleaner.interval": "cleaner.interval",
  "spark.history.fs.cleaner.maxNum": "cleaner.maxNum",
  "spark.history.store.path": "diskStore",
  "spark.ui.proxyBase": "path",
  "spark.ui.proxyRedirectUri": "publicUrl",
};
const DURATION_PROPERTY = /^spark\.history\.fs\.(update\.interval|driverlog\.cleaner\.(interval|maxAge))$/;
const propertyKey = matching(/^spark\.[\w.*/-]+$/, 'Spark reads only keys that start with "spark.", without spaces.');

export const sparkConf: Check = (problems, path, value) => {
  mapOf(() => undefined, propertyKey)(problems, path, value);
  for (const [key, entry] of Object.entries(isFields(value) ? value : {})) {
    const [at, argument] = [childPath(path, key), field(ARGUMENT_FOR_PROPERTY, key)];
    if (typeof argument === "string") problems.add(at, `is set by the component. Use the argument ${argument}.`);
    else if (key === "spark.history.ui.port") problems.add(at, "cannot change: the Service and probes use 18080.");
    else if (DURATION_PROPERTY.test(key)) duration(problems, at, entry);
    else if (typeof entry === "string" && entry.includes("-Xmx")) problems.add(at, `holds Xmx. ${USE_HEAP}`);
    else if (isKnown(entry) && !["string", "number", "boolean"].includes(typeof entry)) text(problems, at, entry);
  }
};

const ARGUMENT_FOR_VARIABLE: Fields = { SPARK_DAEMON_MEMORY: "heap", SPARK_HISTORY_OPTS: "sparkConf or javaOptions" };

function checkVariable(problems: Problems, path: string, name: unknown, value: unknown): void {
  const argument = field(ARGUMENT_FOR_VARIABLE, String(name));
  const takesOptions = name === "SPARK_HISTORY_OPTS" || name === "SPARK_DAEMON_JAVA_OPTS";
  if (takesOptions && typeof value === "string" && value.includes("Xmx")) problems.add(path, `holds Xmx. ${USE_HEAP}`);
  else if (typeof argument === "string") problems.add(path, `is set by the component. Use the argument ${argument}.`);
  else text(problems, path, value);
}

export const env: Check = (problems, path, value) => {
  if (Array.isArray(value)) {
    for (const [index, entry] of (value as unknown[]).entries()) {
      checkVariable(problems, childPath(path, index), field(entry, "name"), field(entry, "value"));
    }
  } else if (isFields(value)) {
    for (const [name, entry] of Object.entries(value)) checkVariable(problems, childPath(path, name), name, entry);
  } else if (isKnown(value)) {
    problems.add(path, "must be a map of names to strings, or a list of Kubernetes' EnvVars.");
  }
};

export function checkMemory(problems: Problems, args: Fields): void {
  if (args.heap !== undefined && parseMebibytes(args.heap) === undefined) return;
  const limit = field(field(args.resources ?? defaultResources(), "limits"), "memory");
  checkHeapFits(
    problems,
    args.heap,
    limit,
    args.resources === undefined ? "the default memory limit" : "the memory limit",
  );

  const hybrid = "spark.history.store.hybridStore";
  if (String(field(args.sparkConf, `${hybrid}.enabled`)) !== "true" || (args.heap ?? limit) === undefined) return;
  const wanted = parseMebibytes(field(args.sparkConf, `${hybrid}.maxMemoryUsage`) ?? "2g");
  const heap = parseMebibytes(args.heap) ?? (isKnown(limit) ? heapFor(limit) : undefined);
  if (wanted === undefined || heap === undefined || wanted < heap) return;
  problems.add(
    childPath("sparkConf", `${hybrid}.maxMemoryUsage`),
    `${formatMebibytes(wanted)} does not fit the heap of ${formatMebibytes(heap)}. Lower it, or raise the memory limit.`,
  );
}
