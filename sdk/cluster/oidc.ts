import { field, parseJson, textAt, type Fields } from "../kube/object";
import { ClusterError, codeOf } from "./errors";
import type { Credential } from "./exec-plugin";
import type { UserEntry } from "./kubeconfig";
import { isLoopback } from "./proxy";
import { followRedirects } from "./redirects";
import { TokenStore } from "./token-store";
import { Wire, type Answer, type Message } from "./wire";

/** As in client-go, a token is refreshed this long before it expires, in case the clocks differ. */
const EXPIRY_MARGIN_MS = 10_000;
/** The `error` values of RFC 6749. An issuer's other words are not shown, as they may quote a token. */
const OAUTH_ERROR = /^(invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type)$/;

/** Refreshes take turns, since a refresh token may be good for one use only. */
let lastRefresh: Promise<unknown> = Promise.resolve();

/** The `id-token` of an `oidc` auth-provider, refreshed if need be. Undefined if it has expired and cannot be. */
export async function oidcCredential(
  config: Fields,
  user: UserEntry,
  timeoutMs: number,
): Promise<Credential | undefined> {
  const current = validIdToken(config, EXPIRY_MARGIN_MS);
  if (current) return current;
  const turn = lastRefresh.then(() => renew(config, TokenStore.of(user), timeoutMs));
  lastRefresh = turn.catch(() => undefined);
  return turn;
}

async function renew(
  loaded: Fields,
  store: TokenStore | undefined,
  timeoutMs: number,
): Promise<Credential | undefined> {
  // kubectl, the Pulumi provider or another connection may have saved newer tokens.
  const config = store?.read() ?? loaded;
  const refreshable = ["idp-issuer-url", "client-id", "refresh-token"].every((key) => textAt(config, key));
  const writable = store?.isWritable() ? store : undefined;
  const current = validIdToken(config, refreshable && writable ? EXPIRY_MARGIN_MS : 0);
  if (current || !refreshable) return current;
  // Many issuers cancel a refresh token when it is used. If the new one were lost, kubectl would be logged out.
  if (!writable) {
    throw failure("the kubeconfig is not a file that new tokens can be saved in. Give a writable one, or log in again");
  }

  let tokens: Fields;
  try {
    tokens = await refresh(config, timeoutMs);
  } catch (error) {
    // Another program may have used the refresh token first.
    const saved = validIdToken(writable.read() ?? {}, 0);
    if (saved) return saved;
    throw error;
  }
  await writable.save(tokens);
  const token = textAt(tokens, "id-token");
  if (!token) throw failure('the issuer sent no id_token. Log in again, with the scope "openid"');
  return { token, expiresAt: expiryOf(token) };
}

function validIdToken(config: Fields, marginMs: number): Credential | undefined {
  const token = textAt(config, "id-token") ?? "";
  const expiresAt = expiryOf(token);
  return expiresAt - marginMs > Date.now() ? { token, expiresAt } : undefined;
}

/** Zero for what is not a JWT. The signature is for the API server to check. */
function expiryOf(token: string): number {
  const parts = token.split(".");
  if (parts.length !== 3) return 0;
  const expiry = field(parseJson(Buffer.from(parts[1] ?? "", "base64url").toString()), "exp");
  return typeof expiry === "number" ? expiry * 1000 : Infinity;
}

/** The `id-token` and the `refresh-token`, each if the issuer sent one. */
async function refresh(config: Fields, timeoutMs: number): Promise<Fields> {
  const issuer = (textAt(config, "idp-issuer-url") ?? "").replace(/\/$/, "");
  const discovery = await ask(`${issuer}/.well-known/openid-configuration`, { method: "GET" }, config, timeoutMs);
  const endpoint = textAt(parseJson(discovery.text), "token_endpoint");
  if (!endpoint) throw failure(`the issuer's discovery document has no token_endpoint (HTTP ${discovery.status})`);

  const [id, secret] = [textAt(config, "client-id") ?? "", textAt(config, "client-secret") ?? ""];
  const grant = { grant_type: "refresh_token", refresh_token: textAt(config, "refresh-token") ?? "" };
  const post = (form: Record<string, string>, authorization?: string) =>
    ask(endpoint, { method: "POST", body: new URLSearchParams(form), authorization }, config, timeoutMs);
  // Some issuers take the client's secret in a header, and others in the form. client-go tries them in this order.
  const basic = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`).toString("base64");
  let answer = await post(grant, `Basic ${basic}`);
  if (answer.status !== 200) answer = await post({ ...grant, client_id: id, ...(secret && { client_secret: secret }) });

  const body = parseJson(answer.text);
  if (answer.status !== 200) {
    const code = OAUTH_ERROR.exec(textAt(body, "error") ?? "")?.[0];
    throw failure(`the issuer answered HTTP ${answer.status}${code ? ` (${code})` : ""}. Log in again`);
  }
  const tokens = { "id-token": textAt(body, "id_token"), "refresh-token": textAt(body, "refresh_token") };
  return Object.fromEntries(Object.entries(tokens).filter(([, value]) => value));
}

async function ask(
  address: string,
  { authorization, ...request }: Omit<Message, "path"> & { authorization?: string },
  config: Fields,
  timeoutMs: number,
): Promise<Answer> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url)))) {
    throw failure("the issuer's URL and its token_endpoint must be https URLs");
  }
  const fields = {
    "certificate-authority": config["idp-certificate-authority"],
    "certificate-authority-data": config["idp-certificate-authority-data"],
  };
  // Unlike a kubeconfig's other paths, client-go reads this one from the working directory.
  const wire = new Wire({ server: new URL(url.origin), cluster: { fields, directory: "." } }, timeoutMs);
  const message = { ...request, path: url.pathname + url.search };
  const identity = { headers: authorization ? { Authorization: authorization } : {} };
  try {
    // A redirect would take the refresh token, which is in the body, to a server that the issuer did not name.
    return await (request.method === "GET"
      ? followRedirects(wire, message, identity)
      : wire.exchange(message, identity));
  } catch (error) {
    throw failure(
      `the request to ${url.origin} failed: ${error instanceof ClusterError ? error.message : codeOf(error)}`,
    );
  }
}

function failure(cause: string): ClusterError {
  const message = `the kubeconfig's auth-provider "oidc" could not refresh its id-token: ${cause}`;
  return new ClusterError(message, { reason: "Credentials" });
}
