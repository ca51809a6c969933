import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { isFields, parseJson, type Fields } from "../kube/object";
import { Credentials } from "./credentials";
import { ClusterError, codeOf, hasStatus, refusal } from "./errors";
import type { ResolvedContext } from "./kubeconfig";
import type { StderrListener } from "./plugin-stderr";
import { followRedirects, type Hop, type Redirectable } from "./redirects";
import { requestedPause } from "./retry-after";
import { Wire, type Answer } from "./wire";

export interface Tuning {
  /** The limit on one request, from connecting to the last byte. */
  timeoutMs: number;
  /** The first pause before a retry. Each later one is twice the last. */
  backoffMs: number;
  /** The most requests in flight. */
  concurrency: number;
}

export interface TransportOptions extends Partial<Tuning> {
  /** Shows what an exec plugin writes to standard error, such as a login prompt. @default this process's stderr */
  onPluginStderr?: StderrListener;
  /** Ends the requests in flight, and refuses later ones. */
  signal?: AbortSignal;
}

export interface Request extends Redirectable {
  /** Completes "Cannot ...", such as `get Pod shop/web`. */
  action: string;
  /** What RBAC must allow, for the message of a 403. */
  permission: string;
  /** Whether sending it twice is harmless, as for a read or a dry run. */
  repeatable: boolean;
  /** Tells the API server's answer from that of something in between, such as a login page. */
  expect(body: Fields): boolean;
}

const ATTEMPTS = { failing: 5, throttled: 8, timedOut: 2, unauthorized: 3 };
const LONGEST_PAUSE_MS = 30_000;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/;
const MISCONFIGURED = /CERT|SELF_SIGNED|UNABLE_TO_|^ERR_(TLS|SSL|INVALID)|^EPROTO$/;

/** Sends requests, a limited number at a time, and repeats those that are safe to repeat. */
export class Transport {
  /** The server's URL, without any user name or password. */
  readonly server: string;
  readonly tuning: Tuning;
  private readonly credentials: Credentials;
  private readonly wire: Wire;
  private readonly signal?: AbortSignal;
  private readonly waiting: (() => void)[] = [];
  private inFlight = 0;
  private lastAnswerAt = -Infinity;
  private outage?: { error: ClusterError; at: number };

  constructor(context: ResolvedContext, options: TransportOptions = {}) {
    const { timeoutMs = configuredTimeout(), backoffMs = 100, concurrency = 16, onPluginStderr, signal } = options;
    // Each request listens to it, and Node warns from the eleventh.
    if (signal) setMaxListeners(0, signal);
    this.signal = signal;
    this.tuning = { timeoutMs, backoffMs, concurrency };
    this.server = context.server.origin + context.server.pathname.replace(/\/$/, "");
    this.credentials = new Credentials(context, timeoutMs, onPluginStderr, signal);
    this.wire = new Wire(context, timeoutMs);
    signal?.addEventListener("abort", () => this.wire.close());
  }

  send(request: Request): Promise<Fields> {
    return this.inTurn({ signal: this.signal, ...request }, (answer) => accept(answer, request));
  }

  /** The body of a watch. It counts as in flight only until its headers have come. */
  open(request: Request): Promise<IncomingMessage> {
    return this.inTurn({ signal: this.signal, ...request, streams: true }, ({ stream, status, text }) => {
      if (stream) return stream;
      throw refusal(status, parseJson(text));
    });
  }

  private async inTurn<T>(request: Request, take: (answer: Answer) => T): Promise<T> {
    const queuedAt = performance.now();
    // A request that waits to be retried still counts as in flight, so a server that answers 429 gets fewer requests.
    if (this.inFlight < this.tuning.concurrency) this.inFlight++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      // When the server answers nothing at all, the requests in the queue do not each wait for it in turn.
      if (this.outage && queuedAt < this.outage.at && this.lastAnswerAt < this.outage.at) throw this.outage.error;
      return await this.persist(request, take);
    } catch (error) {
      throw error instanceof ClusterError ? this.explain(error, request) : error;
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.inFlight--;
    }
  }

  private async persist<T>(request: Request, take: (answer: Answer) => T): Promise<T> {
    const { signal } = request;
    const startedAt = performance.now();
    for (let attempt = 1; ; attempt++) {
      signal?.throwIfAborted();
      const identity = await this.credentials.current();
      let answer: Answer | undefined;
      let redirect: Hop | undefined;
      let error: ClusterError;
      try {
        answer = await followRedirects(this.wire, request, identity, (hop) => (redirect = hop));
        this.lastAnswerAt = performance.now();
        return take(answer);
      } catch (thrown) {
        signal?.throwIfAborted();
        error = classify(thrown, request);
      }
      if (redirect && redirect.url.origin !== this.wire.server.origin) error = afterRedirect(error, redirect);
      if (error.status === 401) this.credentials.expire(identity);
      if (attempt >= attemptsFor(error)) {
        if (request.repeatable && this.lastAnswerAt < startedAt) this.outage = { error, at: performance.now() };
        throw error;
      }
      const backoff = this.tuning.backoffMs * 2 ** (attempt - 1) * (1 + Math.random() / 4);
      const pause = Math.max(backoff, requestedPause(answer?.retryAfter));
      await sleep(Math.min(pause, LONGEST_PAUSE_MS), undefined, { signal });
    }
  }

  /** Completes a failure's message with what was asked, and of whom. */
  explain(error: ClusterError, request: Request): ClusterError {
    const sentences = [`Cannot ${request.action} at ${this.server}: ${error.message.replace(/\.$/, "")}.`];
    // Admission also answers 403, for a quota or a policy, and no permission would help there.
    if (error.status === 403 && (request.method === "GET" || / cannot \w+ resource /.test(error.message))) {
      sentences.push(`This needs permission to ${request.permission}.`);
    }
    if (error.status === 401) sentences.push("The credentials are wrong or have expired.");
    if (error.uncertain) sentences.push("The write may have been carried out, so it was not sent again.");
    return new ClusterError(sentences.join(" "), error);
  }
}

function accept({ status, text }: Answer, request: Request): Fields {
  const body = parseJson(text);
  if (status >= 300) throw refusal(status, body);
  if (isFields(body) && request.expect(body)) return body;
  throw new ClusterError("the answer is cut short, or is not from the Kubernetes API", { reason: "BadResponse" });
}

function classify(thrown: unknown, { repeatable }: Request): ClusterError {
  if (thrown instanceof ClusterError) {
    // A 303 is how a server says that it has carried out a write, and that the result is elsewhere.
    const { reason, status } = thrown;
    const refused = reason === "Kubeconfig" || (status !== undefined && status < 500 && status !== 303);
    return repeatable || refused ? thrown : new ClusterError(thrown.message, { ...thrown, uncertain: true });
  }
  const fromProxy = /^Bad response: (\d+)$/.exec(thrown instanceof Error ? thrown.message : "")?.[1];
  if (fromProxy) {
    const reason = fromProxy.startsWith("4") ? "Kubeconfig" : "Unreachable";
    return new ClusterError(`the proxy refused the connection with status ${fromProxy}`, { reason });
  }
  const code = codeOf(thrown);
  if (MISCONFIGURED.test(code)) {
    const message = `a secure connection could not be made (${code}). Check the kubeconfig's server and credentials`;
    return new ClusterError(message, { reason: "Kubeconfig" });
  }
  const neverSent = NEVER_SENT.test(code);
  const message = neverSent ? `the cluster is unreachable (${code})` : `the connection failed (${code})`;
  return new ClusterError(message, { reason: "Unreachable", uncertain: !repeatable && !neverSent });
}

/** Names the server that failed. Only its origin is shown: the query of a login page's URL can contain a token. */
function afterRedirect(error: ClusterError, { url, withCredentials }: Hop): ClusterError {
  if (!withCredentials && hasStatus(error, 401, 403)) {
    const message = `it redirects to another host, ${url.origin}, which is sent no credentials and answered HTTP ${error.status}`;
    return new ClusterError(`${message}. If you trust that host, make it the kubeconfig's server`, {
      reason: "Kubeconfig",
    });
  }
  return new ClusterError(`after a redirect to ${url.origin}, ${error.message}`, error);
}

function attemptsFor({ status, reason, uncertain }: ClusterError): number {
  if (uncertain || reason === "Kubeconfig") return 1;
  if (reason === "TimedOut") return ATTEMPTS.timedOut;
  if (status === 429) return ATTEMPTS.throttled;
  if (status === 401) return ATTEMPTS.unauthorized;
  return status === undefined || status === 408 || status >= 500 ? ATTEMPTS.failing : 1;
}

function configuredTimeout(): number {
  const value = process.env.PLUMBLINE_REQUEST_TIMEOUT || "30";
  const seconds = Number(value.replace(/s$/, ""));
  if (seconds >= 0.001 && seconds <= 86_400) return Math.round(seconds * 1000);
  const message = `PLUMBLINE_REQUEST_TIMEOUT is ${JSON.stringify(value)}. Give a number of seconds, such as 30.`;
  throw new ClusterError(message, { reason: "Kubeconfig" });
}
