import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { decodeText } from "../input/text";
import { parseYaml } from "../input/yaml/yaml";
import { field, type Fields, isFields, listAt, textAt } from "../kube/object";
import { InputError } from "../validation/problems";
import { ClusterError, codeOf } from "./errors";
import { restoreText } from "./kubeconfig-scalars";

/** The settings of a Pulumi Kubernetes provider that choose a cluster. */
export interface ClusterSettings {
  /** A path, where `~` is the home directory, or the contents. Without it: KUBECONFIG, ~/.kube/config, in-cluster. */
  kubeconfig?: string;
  context?: string;
  /** The name of a cluster in the kubeconfig, in place of the context's. */
  cluster?: string;
  namespace?: string;
  /** The resource option of that name: for each variable of this process, the name under which the provider sees it. */
  envVarMappings?: Fields;
  /** What a relative `kubeconfig` or KUBECONFIG starts from, and where plugins run. @default the working directory */
  directory?: string;
}

/** A `cluster` or `user` of a kubeconfig, and the directory that its relative paths start from. */
export interface Entry {
  fields: Fields;
  directory: string;
}

export interface UserEntry extends Entry {
  /** The kubeconfig file that defines the user, and its name there. Absent when the kubeconfig is not a file. */
  definedIn?: { path: string; name: string };
}

/** A server, and the `cluster` entry that says how to connect to it. */
export interface ResolvedCluster {
  server: URL;
  cluster: Entry;
}

/** A kubeconfig's context, with its cluster and user looked up. */
export interface ResolvedContext extends ResolvedCluster {
  namespace: string;
  user: UserEntry;
  /** Variables that an exec plugin gets, over those of this process. */
  env?: Record<string, string>;
  /** Where a plugin runs. @default the working directory */
  directory?: string;
}

interface Kubeconfig extends Entry {
  /** What messages call it. */
  label: string;
  path?: string;
}

type Section = "context" | "cluster" | "user";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/**
 * The cluster and user that a Pulumi provider with these settings would use.
 * @param serviceAccount the directory in which a Pod has its token
 */
export function selectTarget(
  settings: ClusterSettings,
  env: NodeJS.ProcessEnv = process.env,
  serviceAccount = SERVICE_ACCOUNT,
): ResolvedContext {
  const mappings = Object.entries(settings.envVarMappings ?? {}).filter(([from]) => env[from] !== undefined);
  if (mappings.length === 0) return selectIn(settings, env, serviceAccount);
  const mapped = Object.fromEntries(mappings.map(([from, to]) => [String(to), env[from] ?? ""]));
  return { ...selectIn(settings, { ...env, ...mapped }, serviceAccount), env: mapped };
}

function selectIn(settings: ClusterSettings, env: NodeJS.ProcessEnv, serviceAccount: string): ResolvedContext {
  if (settings.kubeconfig !== undefined)
    return resolveContext(loadSetting(settings.kubeconfig, env, settings.directory), settings);
  const defaultPath = join(home(env), ".kube", "config");
  const kubeconfigs = loadExisting(
    env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [defaultPath],
    settings.directory,
  );
  // As in client-go, a Pod's service account is used when nothing selects a cluster, and never in place of one.
  const selected = currentContext(kubeconfigs) || (kubeconfigs.length > 0 && (settings.context || settings.cluster));
  const pod = inCluster(env, serviceAccount);
  if (pod && !selected) return resolveContext([pod], settings);
  // Even so, client-go takes the Pod's namespace for a context that has none.
  if (kubeconfigs.length > 0) return resolveContext(kubeconfigs, settings, pod && resolveContext([pod], {}).namespace);
  if (env.KUBECONFIG) throw invalid(`KUBECONFIG names no file that exists: ${shown(env.KUBECONFIG)}.`);
  throw invalid(
    `No kubeconfig: KUBECONFIG is not set, ${defaultPath} does not exist, and this is not a Pod with a token.`,
  );
}

/** The contexts that a `kubeconfig` setting offers, in the order of its files. */
export function contextNames(kubeconfig: string, env: NodeJS.ProcessEnv = process.env, directory?: string): string[] {
  return namesIn(loadSetting(kubeconfig, env, directory), "context");
}

/** The contents of one kubeconfig file. */
export function readKubeconfig(path: string): Fields {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw invalid(`Cannot read the kubeconfig ${path}: ${codeOf(error)}.`);
  }
  return parse(bytes, `the kubeconfig ${path}`);
}

/** The value of `<key>-data`, or else the file that `<key>` names. */
export function dataOrFile(entry: Entry, key: string): Buffer | undefined {
  const data = textAt(entry.fields, `${key}-data`);
  if (data) return Buffer.from(data, "base64");
  const path = textAt(entry.fields, key);
  if (!path) return undefined;
  try {
    return readFileSync(resolve(entry.directory, path));
  } catch (error) {
    throw invalid(`Cannot read the kubeconfig's ${key} file ${shown(path)}: ${codeOf(error)}.`);
  }
}

function resolveContext(kubeconfigs: Kubeconfig[], settings: ClusterSettings, namespace = "default"): ResolvedContext {
  const label = kubeconfigs.map((kubeconfig) => kubeconfig.label).join(", ");

  // As with kubectl, the first file that has a name wins.
  const named = (section: Section, name: string): UserEntry => {
    for (const { fields, directory, path } of kubeconfigs) {
      const item = listAt(fields, `${section}s`).find((it) => textAt(it, "name") === name);
      if (item === undefined) continue;
      const found = field(item, section);
      const definedIn = section === "user" && path ? { definedIn: { path, name } } : {};
      return { fields: isFields(found) ? found : {}, directory, ...definedIn };
    }
    const known = namesIn(kubeconfigs, section).join(", ") || "none";
    throw invalid(`There is no ${section} "${name}" in ${label}. It has: ${known}.`);
  };

  const contextName = settings.context || currentContext(kubeconfigs);
  const context = contextName ? named("context", contextName).fields : {};
  const clusterName = settings.cluster || textAt(context, "cluster");
  if (!clusterName) throw invalid(`No cluster is selected in ${label}. Set its current-context, or name a context.`);
  const cluster = named("cluster", clusterName);
  const userName = textAt(context, "user");
  return {
    server: serverOf(cluster, `cluster "${clusterName}" in ${label}`),
    namespace: settings.namespace || textAt(context, "namespace") || namespace,
    cluster,
    user: userName ? named("user", userName) : { fields: {}, directory: "." },
    ...(settings.directory !== undefined && { directory: settings.directory }),
  };
}

function currentContext(kubeconfigs: Kubeconfig[]): string | undefined {
  return kubeconfigs.map(({ fields }) => textAt(fields, "current-context")).find(Boolean);
}

function namesIn(kubeconfigs: Kubeconfig[], section: Section): string[] {
  const items = kubeconfigs.flatMap(({ fields }) => listAt(fields, `${section}s`));
  return [...new Set(items.flatMap((item) => textAt(item, "name") ?? []))];
}

function loadSetting(setting: string, env: NodeJS.ProcessEnv, directory?: string): Kubeconfig[] {
  const value = setting.trim();
  if (value === "") throw invalid("The kubeconfig setting is empty.");
  const expand = (path: string) => path.replace(/^~(?=$|[/\\])/, () => home(env));
  const whole = loadExisting([expand(value)], directory);
  if (whole.length > 0) return whole;
  if (/^\{|\n|: /.test(value)) {
    const label = "the given kubeconfig";
    return [{ label, directory: resolve(directory ?? "."), fields: parse(setting, label) }];
  }
  // A provider's kubeconfig defaults to the value of KUBECONFIG, so it can be a list too.
  const paths = value.split(delimiter).map(expand);
  const kubeconfigs = loadExisting(paths, directory);
  if (kubeconfigs.length > 0) return kubeconfigs;
  throw invalid(`The kubeconfig setting names no file that exists: ${shown(paths.join(delimiter))}.`);
}

function loadExisting(paths: string[], directory?: string): Kubeconfig[] {
  return paths
    .map((path) => (directory === undefined || path === "" ? path : resolve(directory, path)))
    .filter((path) => existsSync(path))
    .map((path) => ({
      label: `the kubeconfig ${path}`,
      path: resolve(path),
      directory: dirname(resolve(path)),
      fields: readKubeconfig(path),
    }));
}

/** A kubeconfig for the Pod's service account, if this is a Pod that has a token. */
function inCluster(env: NodeJS.ProcessEnv, directory: string): Kubeconfig | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port || !existsSync(join(directory, "token"))) return undefined;
  const name = "in-cluster";
  const namespaceFile = join(directory, "namespace");
  const namespace = env.POD_NAMESPACE || (existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : "");
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    label: "the Pod's service account",
    directory,
    fields: {
      "current-context": name,
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      clusters: [{ name, cluster: { server, "certificate-authority": "ca.crt" } }],
      users: [{ name, user: { tokenFile: "token" } }],
    },
  };
}

/** Like kubectl, this uses the first YAML document. The readers' errors give a line and a cause, and quote nothing. */
function parse(contents: Buffer | string, label: string): Fields {
  try {
    const text = typeof contents === "string" ? contents : decodeText(contents, label);
    const document = restoreText(parseYaml(text, label)[0]?.value ?? {}, text);
    if (!isFields(document)) throw invalid(`Cannot parse ${label}: it is not a YAML mapping.`);
    return document;
  } catch (error) {
    throw error instanceof InputError ? invalid(`Cannot parse ${error.message}`) : error;
  }
}

function serverOf(cluster: Entry, label: string): URL {
  const server = textAt(cluster.fields, "server") ?? "";
  const address = server.includes("://") ? server : `https://${server}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw invalid(`The ${label} has no valid server URL.`);
  return url;
}

function home(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** A path for a message. People put credentials where a path belongs, such as a whole kubeconfig in base64. */
function shown(path: string): string {
  const looksLikePath = path.length < 300 && !/[\n={]|[A-Za-z0-9+]{40}/.test(path);
  return looksLikePath ? path : "(not shown, as it does not look like a path)";
}

function invalid(message: string): ClusterError {
  return new ClusterError(message, { reason: "Kubeconfig" });
}
