import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { load, YAMLException } from "js-yaml";
import { field, type Fields, isFields, listAt, textAt } from "../kube/object";
import { ClusterError, codeOf } from "./errors";

// The loader of @kubernetes/client-node is not used, because it would choose another cluster than the provider does:
// it takes the last file's current context, refuses repeated names, and falls back to localhost:8080.

/** The settings of a Pulumi Kubernetes provider that choose a cluster. */
export interface ClusterSettings {
  /** A path, where `~` is the home directory, or the contents. Without it: KUBECONFIG, ~/.kube/config, in-cluster. */
  kubeconfig?: string;
  context?: string;
  /** The name of a cluster in the kubeconfig, in place of the context's. */
  cluster?: string;
  namespace?: string;
}

/** A `cluster` or `user` of a kubeconfig, and the directory that its relative paths start from. */
export interface Entry {
  fields: Fields;
  directory: string;
}

export interface Target {
  server: URL;
  namespace: string;
  cluster: Entry;
  user: Entry;
}

interface Source extends Entry {
  label: string;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export function selectTarget(settings: ClusterSettings, env: NodeJS.ProcessEnv = process.env): Target {
  const sources = settings.kubeconfig === undefined ? ambient(env) : explicit(settings.kubeconfig, env);
  const label = sources.map((source) => source.label).join(", ");

  // As with kubectl, the first file that has a name or a value wins.
  const named = (section: "context" | "cluster" | "user", name: string): Entry => {
    const entries = sources.flatMap(({ fields, directory }) =>
      listAt(fields, `${section}s`).map((item) => ({ name: textAt(item, "name"), item, directory })),
    );
    const found = entries.find((entry) => entry.name === name);
    if (!found) {
      const known = [...new Set(entries.map((entry) => entry.name))].join(", ") || "none";
      throw invalid(`There is no ${section} "${name}" in ${label}. It has: ${known}.`);
    }
    const fields = field(found.item, section);
    return { fields: isFields(fields) ? fields : {}, directory: found.directory };
  };

  const contextName = settings.context || sources.map(({ fields }) => textAt(fields, "current-context")).find(Boolean);
  const context = contextName ? named("context", contextName).fields : {};
  const clusterName = settings.cluster || textAt(context, "cluster");
  if (!clusterName) throw invalid(`No cluster is selected in ${label}. Set its current-context, or name a context.`);
  const cluster = named("cluster", clusterName);
  const userName = textAt(context, "user");
  return {
    server: serverOf(cluster, `cluster "${clusterName}" in ${label}`),
    namespace: settings.namespace || textAt(context, "namespace") || "default",
    cluster,
    user: userName ? named("user", userName) : { fields: {}, directory: "." },
  };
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

function explicit(kubeconfig: string, env: NodeJS.ProcessEnv): Source[] {
  const value = kubeconfig.trim();
  if (value === "") throw invalid("The kubeconfig setting is empty.");
  const path = value.replace(/^~(?=$|[/\\])/, () => home(env));
  if (existsSync(path)) return [readSource(path)];
  if (/^\{|\n|: /.test(value)) return [parseSource(kubeconfig, "the given kubeconfig", process.cwd())];
  // A provider's kubeconfig defaults to the value of KUBECONFIG, so it can be a list too.
  return readSources(path, "The kubeconfig setting");
}

function ambient(env: NodeJS.ProcessEnv): Source[] {
  if (env.KUBECONFIG) return readSources(env.KUBECONFIG, "KUBECONFIG");
  const path = join(home(env), ".kube", "config");
  if (existsSync(path)) return [readSource(path)];
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (host && port && existsSync(join(SERVICE_ACCOUNT, "token"))) return [inCluster(host, port, env)];
  throw invalid(`No kubeconfig: KUBECONFIG is not set, ${path} does not exist, and this is not a Pod with a token.`);
}

function inCluster(host: string, port: string, env: NodeJS.ProcessEnv): Source {
  const name = "in-cluster";
  const namespaceFile = join(SERVICE_ACCOUNT, "namespace");
  const namespace = env.POD_NAMESPACE || (existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : "");
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    label: "the Pod's service account",
    directory: SERVICE_ACCOUNT,
    fields: {
      "current-context": name,
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      clusters: [{ name, cluster: { server, "certificate-authority": "ca.crt" } }],
      users: [{ name, user: { tokenFile: "token" } }],
    },
  };
}

function readSources(paths: string, origin: string): Source[] {
  const present = paths.split(delimiter).filter((path) => existsSync(path));
  if (present.length === 0) throw invalid(`${origin} names no file that exists: ${shown(paths)}.`);
  return present.map(readSource);
}

function readSource(path: string): Source {
  let text: string;
  try {
    const bytes = readFileSync(path);
    // Windows PowerShell redirects output as UTF-16.
    text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
  } catch (error) {
    throw invalid(`Cannot read the kubeconfig ${path}: ${codeOf(error)}.`);
  }
  return parseSource(text, `the kubeconfig ${path}`, dirname(resolve(path)));
}

function parseSource(text: string, label: string, directory: string): Source {
  let fields: unknown;
  try {
    fields = load(text, { json: true }) ?? {};
  } catch (error) {
    // The parser's message quotes the source, which holds credentials, so only the line is passed on.
    const line = error instanceof YAMLException && error.mark ? ` at line ${error.mark.line + 1}` : "";
    throw invalid(`Cannot parse ${label}: it is not one valid YAML document${line}.`);
  }
  if (!isFields(fields)) throw invalid(`Cannot parse ${label}: it is not a YAML mapping.`);
  return { label, directory, fields };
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

/** What was meant as a path can be a credential in the wrong place, such as a whole kubeconfig in base64. */
function shown(path: string): string {
  const looksLikePath = path.length < 300 && !/[\n={]|[A-Za-z0-9+]{40}/.test(path);
  return looksLikePath ? path : "(not shown, as it does not look like a path)";
}

function invalid(message: string): ClusterError {
  return new ClusterError(message, { reason: "Kubeconfig" });
}
