import * as http from "node:http";
import * as https from "node:https";
import { checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { gunzipSync } from "node:zlib";
import { textAt } from "../kube/object";
import type { Identity } from "./credentials";
import { ClusterError, codeOf } from "./errors";
import { dataOrFile, type ResolvedContext } from "./kubeconfig";
import { hostOf, isLoopback, proxyFor } from "./proxy";

export interface Message {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** With its query, and already escaped. */
  path: string;
  body?: unknown;
  contentType?: string;
}

export interface Answer {
  status: number;
  retryAfter?: string;
  text: string;
}

/** Below the idle limits of load balancers, so that a write is not sent on a connection that is being closed. */
const IDLE_MS = 4000;

/** One HTTP exchange at a time limit, over kept connections. Node lets a process exit while these are idle. */
export class Wire {
  private readonly connections = new WeakMap<Identity, Promise<https.RequestOptions>>();

  constructor(
    private readonly context: ResolvedContext,
    private readonly timeoutMs: number,
  ) {}

  async exchange(message: Message, identity: Identity): Promise<Answer> {
    const { server, cluster } = this.context;
    const connection = this.connections.get(identity) ?? connectionOptions(this.context, identity, this.timeoutMs);
    this.connections.set(identity, connection);
    const body = message.body === undefined ? undefined : Buffer.from(JSON.stringify(message.body));
    const secure = server.protocol === "https:";
    const options: https.RequestOptions = {
      ...(await connection),
      method: message.method,
      path: server.pathname.replace(/\/$/, "") + message.path,
      headers: {
        // Credentials never cross a network in the clear.
        ...(secure || isLoopback(server) ? identity.headers : {}),
        Accept: "application/json",
        "Accept-Encoding": cluster.fields["disable-compression"] === true ? "identity" : "gzip",
        "User-Agent": "plumbline",
        ...(body && { "Content-Type": message.contentType ?? "application/json", "Content-Length": body.length }),
      },
    };

    let timer: NodeJS.Timeout | undefined;
    try {
      const { response, bytes } = await new Promise<{ response: http.IncomingMessage; bytes: Buffer }>(
        (resolve, reject) => {
          const request = (secure ? https : http).request(server.origin, options, (response) => {
            const chunks: Buffer[] = [];
            response.on("data", (chunk: Buffer) => chunks.push(chunk));
            response.on("error", reject);
            response.on("end", () => resolve({ response, bytes: Buffer.concat(chunks) }));
          });
          timer = setTimeout(() => {
            const advice = "PLUMBLINE_REQUEST_TIMEOUT sets this limit";
            reject(new ClusterError(`no answer in ${this.timeoutMs / 1000} s (${advice})`, { reason: "TimedOut" }));
            request.destroy();
          }, this.timeoutMs);
          request.on("error", reject).end(body);
        },
      );
      const text = (response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
      return { status: response.statusCode ?? 0, retryAfter: response.headers["retry-after"], text };
    } finally {
      clearTimeout(timer);
    }
  }
}

async function connectionOptions(
  context: ResolvedContext,
  { cert, key }: Identity,
  timeoutMs: number,
): Promise<https.RequestOptions> {
  const { server, cluster } = context;
  const ca = dataOrFile(cluster, "certificate-authority");
  const servername = textAt(cluster.fields, "tls-server-name");
  const proxy = proxyFor(context);
  const pool = { keepAlive: true, timeout: IDLE_MS };
  const secure = server.protocol === "https:";
  try {
    const tls = {
      secureContext: createSecureContext({ ca, cert, key }),
      rejectUnauthorized: cluster.fields["insecure-skip-tls-verify"] !== true,
      ...(servername && { servername }),
      // Through a SOCKS proxy, Node would check the certificate of a server with an IP address against "localhost".
      checkServerIdentity: (_: string, peer: PeerCertificate) =>
        checkServerIdentity(servername || hostOf(server), peer),
    };
    if (!proxy) return { ...tls, agent: secure ? new https.Agent(pool) : new http.Agent(pool) };
    if (proxy.startsWith("socks")) {
      const { SocksProxyAgent } = await import("socks-proxy-agent");
      // kubectl lets the proxy resolve names, which this library calls socks5h.
      return { ...tls, agent: new SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), { keepAlive: true }) };
    }
    const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
    // Destroying a request does not reach its CONNECT, which would keep the process alive. It ends a moment later.
    const options = { keepAlive: true, proxy, timeout: timeoutMs + 500 };
    return { ...tls, agent: new (secure ? HttpsProxyAgent : HttpProxyAgent)(options) };
  } catch (error) {
    const message = `the kubeconfig's certificates, key or proxy cannot be used (${codeOf(error)})`;
    throw new ClusterError(message, { reason: "Kubeconfig" });
  }
}
