import { spawn, type SpawnOptions } from "node:child_process";
import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { resolve } from "node:path";
import { field, type Fields, isFields, listAt, textAt } from "../kube/object";
import { ClusterError, codeOf } from "./errors";
import { dataOrFile, type ResolvedContext } from "./kubeconfig";

export interface Identity {
  headers: OutgoingHttpHeaders;
  cert?: string;
  key?: string;
}

/** A plugin may wait for a person to log in, so it gets this many times a request's limit. */
const PLUGIN_PATIENCE = 4;
/** So that a broken plugin is run once for a batch of requests, not once for each. */
const FAILURE_MEMORY_MS = 2000;

/** One identity for all requests, until the server refuses it. */
export class Credentials {
  private identity?: Promise<Identity>;
  private settled?: Identity;
  private retryAt = Infinity;

  constructor(
    private readonly context: ResolvedContext,
    private readonly timeoutMs: number,
  ) {}

  current(): Promise<Identity> {
    if (this.identity && performance.now() < this.retryAt) return this.identity;
    this.retryAt = Infinity;
    this.identity = identify(this.context, this.timeoutMs * PLUGIN_PATIENCE).then(
      (identity) => (this.settled = identity),
      (error: unknown) => {
        this.retryAt = performance.now() + FAILURE_MEMORY_MS;
        throw error;
      },
    );
    return this.identity;
  }

  /** Requests that were refused together cause one renewal between them. */
  expire(refused: Identity): void {
    if (this.settled === refused) this.identity = this.settled = undefined;
  }
}

async function identify(context: ResolvedContext, timeoutMs: number): Promise<Identity> {
  const { user } = context;
  const token = dataOrFile(user, "tokenFile")?.toString().trim() || textAt(user.fields, "token")?.trim();
  const username = textAt(user.fields, "username");
  const headers = impersonation(user.fields);
  const cert = dataOrFile(user, "client-certificate")?.toString();
  const key = dataOrFile(user, "client-key")?.toString();
  if (token) return { headers: { ...headers, Authorization: `Bearer ${token}` }, cert, key };
  if (username) {
    const pair = Buffer.from(`${username}:${textAt(user.fields, "password") ?? ""}`).toString("base64");
    return { headers: { ...headers, Authorization: `Basic ${pair}` }, cert, key };
  }

  const { exec, "auth-provider": provider } = user.fields;
  const options: RequestOptions = { headers, cert, key };
  if (isFields(exec)) await runPlugin(exec, context, options, timeoutMs);
  else if (isFields(provider)) await runProvider(provider, options);
  return { headers, cert: options.cert?.toString(), key: options.key?.toString() };
}

function impersonation(user: Fields): OutgoingHttpHeaders {
  const extra = isFields(user["as-user-extra"]) ? Object.entries(user["as-user-extra"]) : [];
  const headers: [string, unknown][] = [
    ["Impersonate-User", user.as],
    ["Impersonate-Uid", user["as-uid"]],
    ["Impersonate-Group", user["as-groups"]],
    ...extra.map(([name, values]): [string, unknown] => [`Impersonate-Extra-${encodeURIComponent(name)}`, values]),
  ];
  return Object.fromEntries(
    headers.filter(([, value]) => value).map(([name, value]) => [name, [value].flat().map(String)]),
  );
}

async function runPlugin(
  exec: Fields,
  context: ResolvedContext,
  options: RequestOptions,
  timeoutMs: number,
): Promise<void> {
  // The package's index takes half a second to load, and this module a few milliseconds.
  const { ExecAuth } = await import("@kubernetes/client-node/dist/exec_auth.js");
  const name = textAt(exec, "command") ?? "";
  const command = /[/\\]/.test(name) ? resolve(context.user.directory, name) : name;
  const env = [...listAt(exec, "env"), { name: "KUBERNETES_EXEC_INFO", value: execInfo(exec, context) }];
  const signal = AbortSignal.timeout(timeoutMs);
  const execFn = (file: string, args: string[], settings: SpawnOptions) => {
    const child = spawn(file, args, { ...settings, stdio: ["ignore", "pipe", "pipe"], signal, killSignal: "SIGKILL" });
    // A killed plugin's own children may keep its pipes open.
    return child.on("error", () => child.stdio.forEach((stream) => stream?.destroy()));
  };
  const user = { name: "user", exec: { command, args: listAt(exec, "args").map(String), env } };
  const auth = new ExecAuth();
  // Its own way to start a plugin has no time limit.
  Object.assign(auth, { execFn });
  try {
    await auth.applyAuthentication(user, options);
  } catch (error) {
    const cause = signal.aborted ? `it did not finish in ${timeoutMs / 1000} s` : pluginFailure(error, exec);
    throw new ClusterError(`the kubeconfig's exec plugin "${name}" failed: ${cause}`, { reason: "Credentials" });
  }
}

function execInfo(exec: Fields, { cluster, server }: ResolvedContext): string {
  const extension = listAt(cluster.fields, "extensions").find(
    (item) => field(item, "name") === "client.authentication.k8s.io/exec",
  );
  const info = {
    server: server.href.replace(/\/$/, ""),
    "tls-server-name": cluster.fields["tls-server-name"],
    "insecure-skip-tls-verify": cluster.fields["insecure-skip-tls-verify"],
    "certificate-authority-data": dataOrFile(cluster, "certificate-authority")?.toString("base64"),
    "proxy-url": cluster.fields["proxy-url"],
    config: field(extension, "extension"),
  };
  const spec = { interactive: false, cluster: exec.provideClusterInfo === true ? info : undefined };
  return JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec });
}

/** What the plugin told the user on stderr is passed on. Its stdout, which a parser's error would quote, never is. */
function pluginFailure(error: unknown, exec: Fields): string {
  if (codeOf(error) === "ENOENT") return `it is not installed. ${textAt(exec, "installHint") ?? ""}`.trim();
  const { name, message } = error as Error;
  if (name !== "Error") return "it did not print an ExecCredential";
  const passed = [...listAt(exec, "env").map((item) => field(item, "value")), ...listAt(exec, "args")];
  const hidden = passed
    .map((value) => String(value).replace(/^--[\w-]+=/, ""))
    .filter((value) => value.length >= 12 && !value.startsWith("-"))
    .reduce((text, value) => text.replaceAll(value, "[hidden]"), message);
  return hidden.trim().slice(-500) || "it exited with an error and no message";
}

/** The `oidc`, `gcp` and `azure` providers, which exec plugins have replaced, so their load time hardly matters. */
async function runProvider(authProvider: Fields, options: RequestOptions): Promise<void> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "cluster", server: "", skipTLSVerify: false }, { name: "user", authProvider });
  try {
    await config.applyToHTTPSOptions(options);
  } catch {
    const message = `the kubeconfig's auth-provider "${textAt(authProvider, "name")}" gave no token. Log in again`;
    throw new ClusterError(message, { reason: "Credentials" });
  }
}
