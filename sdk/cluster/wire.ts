import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";
import { checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { gunzipSync } from "node:zlib";
import { computedIn } from "../kube/lookup";
import { textAt } from "../kube/object";
import type { Identity } from "./credentials";
import { ClusterError, codeOf } from "./errors";
import { dataOrFile, type Entry, type ResolvedCluster } from "./kubeconfig";
import { hostOf, isLoopback, proxyAgent, proxyFor } from "./proxy";

export interface Message {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** With its query, and already escaped. */
  path: string;
  /** Sent as JSON, or as a form if it is a URLSearchParams. */
  body?: unknown;
  contentType?: string;
  /** @default "application/json" */
  accept?: string;
  /** A successful answer has no end in sight, as for a watch. The time limit is then on its headers alone. */
  streams?: boolean;
  /** Ends the request, and its stream. */
  signal?: AbortSignal;
}

export interface Answer {
  status: number;
  retryAfter?: string;
  location?: string;
  text: string;
  /** In place of `text`, for a message that streams. The caller must destroy it. */
  stream?: http.IncomingMessage;
}

/** Below the idle limits of load balancers, so that a write is not sent on a connection that is being closed. */
const IDLE_MS = 4000;

/**
 * Sends one HTTP request, within a time limit, and follows no redirect. Connections are kept for the next request, and
 * Node lets a process exit while they are idle.
 */
export class Wire {
  readonly server: URL;
  private readonly cluster: Entry;
  /** By identity, and then by origin. */
  private readonly connections = new WeakMap<Identity, Map<string, Promise<https.RequestOptions>>>();
  private readonly sockets = new Set<Socket>();

  constructor(
    { server, cluster }: ResolvedCluster,
    private readonly timeoutMs: number,
  ) {
    this.server = server;
    this.cluster = cluster;
  }

  /** The message's path, after that of the server's URL. */
  pathOf(message: Message): string {
    return this.server.pathname.replace(/\/$/, "") + message.path;
  }

  /** @param redirectedTo the whole URL, in place of the server and the message's path */
  async exchange(message: Message, identity: Identity, redirectedTo?: URL): Promise<Answer> {
    const { cluster } = this;
    const server = redirectedTo ?? this.server;
    const { body, contentType } = encode(message);
    const secure = server.protocol === "https:";
    const options: https.RequestOptions = {
      ...(await this.connection(server, identity)),
      method: message.method,
      signal: message.signal,
      path: redirectedTo ? redirectedTo.pathname + redirectedTo.search : this.pathOf(message),
      headers: {
        // Credentials never cross a network in the clear.
        ...(secure || isLoopback(server) ? identity.headers : {}),
        Accept: message.accept ?? "application/json",
        "Accept-Encoding": message.streams || cluster.fields["disable-compression"] === true ? "identity" : "gzip",
        "User-Agent": "plumbline",
        ...(body && { "Content-Type": contentType, "Content-Length": body.length }),
      },
    };

    let timer: NodeJS.Timeout | undefined;
    try {
      const { response, bytes } = await new Promise<{ response: http.IncomingMessage; bytes?: Buffer }>(
        (resolve, reject) => {
          const request = (secure ? https : http).request(server.origin, options, (response) => {
            response.on("error", reject);
            if (message.streams && response.statusCode === 200) return resolve({ response });
            const chunks: Buffer[] = [];
            response.on("data", (chunk: Buffer) => chunks.push(chunk));
            response.on("end", () => resolve({ response, bytes: Buffer.concat(chunks) }));
          });
          timer = setTimeout(() => {
            const advice = "PLUMBLINE_REQUEST_TIMEOUT sets this limit";
            reject(new ClusterError(`no answer in ${this.timeoutMs / 1000} s (${advice})`, { reason: "TimedOut" }));
            request.destroy();
          }, this.timeoutMs);
          request.on("socket", (socket) => this.keep(socket));
          request.on("error", reject).end(body);
        },
      );
      if (bytes === undefined) return { status: 200, text: "", stream: response };
      const text = (response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
      const { "retry-after": retryAfter, location } = response.headers;
      return { status: response.statusCode ?? 0, retryAfter, location, text };
    } finally {
      clearTimeout(timer);
    }
  }

  /** Closes every connection, the idle ones too. */
  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private keep(socket: Socket): void {
    if (!this.sockets.has(socket)) this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
  }

  private connection(server: URL, identity: Identity): Promise<https.RequestOptions> {
    const byOrigin = computedIn(this.connections, identity, () => new Map<string, Promise<https.RequestOptions>>());
    const { cluster, timeoutMs } = this;
    return computedIn(byOrigin, server.origin, () => connectionOptions({ server, cluster }, identity, timeoutMs));
  }
}

function encode({ body, contentType = "application/json" }: Message): { body?: Buffer; contentType: string } {
  if (body instanceof URLSearchParams) {
    return { body: Buffer.from(body.toString()), contentType: "application/x-www-form-urlencoded" };
  }
  return { body: body === undefined ? undefined : Buffer.from(JSON.stringify(body)), contentType };
}

async function connectionOptions(
  { server, cluster }: ResolvedCluster,
  { cert, key }: Identity,
  timeoutMs: number,
): Promise<https.RequestOptions> {
  const ca = dataOrFile(cluster, "certificate-authority");
  const servername = textAt(cluster.fields, "tls-server-name");
  const proxy = proxyFor({ server, cluster });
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
    if (proxy) return { ...tls, agent: proxyAgent(proxy, server, { keepAlive: true, timeoutMs }) };
    return { ...tls, agent: secure ? new https.Agent(pool) : new http.Agent(pool) };
  } catch (error) {
    const message = `the kubeconfig's certificates, key or proxy cannot be used (${codeOf(error)})`;
    throw new ClusterError(message, { reason: "Kubeconfig" });
  }
}
