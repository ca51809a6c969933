import type { OutgoingHttpHeaders } from "node:http";
import { type Fields, isFields, textAt } from "../kube/object";
import type { AuthProviderOptions } from "./auth-provider";
import { ClusterError } from "./errors";
import type { Credential } from "./exec-plugin";
import { dataOrFile, type Entry, type ResolvedContext } from "./kubeconfig";
import { type StderrListener, writeToStderr } from "./plugin-stderr";

/* eslint-disable @typescript-eslint/no-require-imports -- Loaded only for a kubeconfig that uses them. */
const execPlugin = () => require("./exec-plugin") as typeof import("./exec-plugin");
const authProvider = () => require("./auth-provider") as typeof import("./auth-provider");
/* eslint-enable @typescript-eslint/no-require-imports */

/** The headers and the client certificate with which a request says who sends it. */
export interface Identity {
  headers: OutgoingHttpHeaders;
  cert?: string;
  key?: string;
}

/** A plugin may wait for a person to log in, so it gets this many times a request's limit. */
const PLUGIN_TIMEOUT_FACTOR = 4;
/** How long a failure is remembered, so that a broken plugin runs once for a batch of requests, not once for each. */
const FAILURE_MEMORY_MS = 2000;

/** One identity for all requests, until it expires or the server refuses it. */
export class Credentials {
  private identity?: Promise<Identity>;
  private settled?: Identity;
  private renewAt = Infinity;
  private refused = false;

  constructor(
    private readonly context: ResolvedContext,
    private readonly timeoutMs: number,
    private readonly onStderr: StderrListener = writeToStderr,
    private readonly signal?: AbortSignal,
  ) {}

  current(): Promise<Identity> {
    if (this.identity && Date.now() < this.renewAt) return this.identity;
    const { timeoutMs, onStderr, refused, signal } = this;
    const options = {
      timeoutMs: timeoutMs * PLUGIN_TIMEOUT_FACTOR,
      requestTimeoutMs: timeoutMs,
      onStderr,
      refused,
      signal,
    };
    this.renewAt = Infinity;
    this.settled = undefined;
    this.identity = identify(this.context, options).then(
      ({ expiresAt = Infinity, ...identity }) => {
        // An expiry that has already passed, as with a wrong clock, would run the plugin for every request.
        if (expiresAt > Date.now()) this.renewAt = expiresAt;
        return (this.settled = identity);
      },
      (error: unknown) => {
        this.renewAt = Date.now() + FAILURE_MEMORY_MS;
        throw error;
      },
    );
    return this.identity;
  }

  /** Call this after a 401. When several requests are refused the same identity, it is renewed only once. */
  expire(refused: Identity): void {
    if (this.settled !== refused) return;
    this.identity = this.settled = undefined;
    this.refused = true;
  }
}

async function identify(
  context: ResolvedContext,
  options: AuthProviderOptions,
): Promise<Identity & Pick<Credential, "expiresAt">> {
  const { user } = context;
  const certificate = clientCertificate(user);
  const identity = (authorization: string | undefined) => ({
    headers: { ...impersonation(user.fields), ...(authorization && { Authorization: authorization }) },
    ...certificate,
  });
  const written = writtenAuthorization(user);
  if (written) return identity(written);
  const { token, cert, key, expiresAt } = await pluginCredential(context, certificate, options);
  return { ...identity(token && `Bearer ${token}`), ...(cert && { cert, key }), expiresAt };
}

/** What the exec plugin or the auth-provider gives, for a user with no token or password. */
async function pluginCredential(
  context: ResolvedContext,
  certificate: Credential,
  options: AuthProviderOptions,
): Promise<Credential> {
  const { exec, "auth-provider": provider } = context.user.fields;
  const hasCertificate = Boolean(certificate.cert && certificate.key);
  // With a client certificate, client-go skips an exec plugin, but not an auth-provider.
  if (isFields(exec)) return hasCertificate ? {} : execPlugin().execCredential(exec, context, options);
  if (!isFields(provider)) return {};
  const credential = await authProvider().authProviderCredential(context, options);
  // A plain HTTP server, such as kubectl proxy, needs no token.
  if (credential || hasCertificate || context.server.protocol === "http:") return credential ?? {};
  const message = `the kubeconfig's auth-provider "${textAt(provider, "name")}" gave no token. Log in again`;
  throw new ClusterError(message, { reason: "Credentials" });
}

function clientCertificate(user: Entry): Pick<Credential, "cert" | "key"> {
  const cert = dataOrFile(user, "client-certificate")?.toString();
  // client-go does not open a key file that has no certificate beside it.
  const hasKey = cert !== undefined || textAt(user.fields, "client-key-data");
  return { cert, key: hasKey ? dataOrFile(user, "client-key")?.toString() : undefined };
}

/** The Authorization header for the user's `tokenFile`, `token` or `username`. */
function writtenAuthorization(user: Entry): string | undefined {
  const token = bearerToken(user);
  if (token) return `Bearer ${token}`;
  const [username, password = ""] = [textAt(user.fields, "username"), textAt(user.fields, "password")];
  return username && `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** As in client-go, `tokenFile` comes first, and `token` is used while that file is empty or cannot be read. */
function bearerToken(user: Entry): string | undefined {
  const token = textAt(user.fields, "token")?.trim();
  try {
    return dataOrFile(user, "tokenFile")?.toString().trim() || token;
  } catch (error) {
    if (token) return token;
    throw error;
  }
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
