import { resolve } from "node:path";
import { field, isFields, listAt, parseJson, textAt, type Fields } from "../kube/object";
import { dataOrFile, type ResolvedContext } from "./kubeconfig";
import { pluginFailure, runPlugin, type Plugin, type PluginOptions } from "./plugin-process";

/** What a kubeconfig's user signs in with: a bearer token, a client certificate and its key, or both. */
export interface Credential {
  token?: string;
  cert?: string;
  key?: string;
  /** In milliseconds since 1970. */
  expiresAt?: number;
}

const CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";

/** Runs the plugin of a user's `exec` field, and reads the ExecCredential that it prints. */
export async function execCredential(
  exec: Fields,
  context: ResolvedContext,
  options: PluginOptions,
): Promise<Credential> {
  const plugin = pluginOf(exec, context);
  if (!plugin.command) throw pluginFailure(plugin, "it has no command");
  // The output contains credentials, so no error quotes it.
  const status = field(parseJson(await runPlugin(plugin, options)), "status");
  if (!isFields(status)) throw pluginFailure(plugin, "it did not print an ExecCredential");
  const [token, cert, key] = ["token", "clientCertificateData", "clientKeyData"].map(
    (name) => textAt(status, name) || undefined,
  );
  if (!cert !== !key) throw pluginFailure(plugin, "it printed a client certificate or a key, and not both");
  if (!token && !cert) throw pluginFailure(plugin, "it printed neither a token nor a client certificate");
  return { token, cert, key, expiresAt: Date.parse(textAt(status, "expirationTimestamp") ?? "") || undefined };
}

function pluginOf(exec: Fields, context: ResolvedContext): Plugin {
  const name = textAt(exec, "command") ?? "";
  const variables = listAt(exec, "env").map((item) => [textAt(item, "name"), textAt(item, "value") ?? ""]);
  const spec = { interactive: false, cluster: exec.provideClusterInfo === true ? clusterInfo(context) : undefined };
  return {
    label: `exec plugin "${name}"`,
    // A bare name is looked up in PATH, and a path starts from the kubeconfig's directory.
    command: /[/\\]/.test(name) ? resolve(context.user.directory, name) : name,
    args: listAt(exec, "args").map((arg) => String(arg ?? "")),
    env: { ...context.env, ...Object.fromEntries(variables.filter(([variable]) => variable)) },
    directory: context.directory,
    execInfo: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
    installHint: textAt(exec, "installHint"),
  };
}

function clusterInfo({ cluster, server }: ResolvedContext): Fields {
  const extension = listAt(cluster.fields, "extensions").find((item) => field(item, "name") === CLUSTER_EXTENSION);
  return {
    server: server.href.replace(/\/$/, ""),
    "tls-server-name": cluster.fields["tls-server-name"],
    "insecure-skip-tls-verify": cluster.fields["insecure-skip-tls-verify"],
    "certificate-authority-data": dataOrFile(cluster, "certificate-authority")?.toString("base64"),
    "proxy-url": cluster.fields["proxy-url"],
    "disable-compression": cluster.fields["disable-compression"],
    config: field(extension, "extension"),
  };
}
