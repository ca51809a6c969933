import { setTimeout as sleep } from "node:timers/promises";
import type { Fields } from "../kube/object";
import { dataApiOf, NoDecision, readDecision, type Decision, type Reply } from "./decision";

/** Where the engine is, and how a request gets there. */
export interface Endpoint {
  url: URL;
  /** One exchange. It rejects with the reason `TimedOut` once `timeout` has passed. */
  post(body: Fields): Promise<Reply>;
  /** Milliseconds before the first retry. */
  retryBackoff: number;
  /** Milliseconds that one request may take, to the last byte. */
  timeout: number;
}

const ATTEMPTS = 5;
/** Node runs a longer timer at once. */
export const MAX_TIMER = 2 ** 31 - 1;

/** The wait after a failed attempt, counted from 1. The jitter, from 0 to 1, adds up to a fifth. */
export function retryDelay(retryBackoff: number, attempt: number, jitter: number): number {
  return Math.min(retryBackoff * 1.5 ** (attempt - 1) * (1 + 0.2 * jitter), MAX_TIMER);
}

function explain(error: unknown, { url, timeout }: Endpoint): NoDecision {
  if (error instanceof NoDecision) return error;
  const { code, message, reason } = error as NodeJS.ErrnoException & { reason?: string };
  const engine = `the policy engine at ${url.origin}`;
  if (reason === "TimedOut") return new NoDecision(`${engine} did not answer within ${timeout} ms`);
  const reset = code === "ECONNRESET" || code === "EPIPE";
  return new NoDecision(`${engine} cannot be reached: ${message || String(code)}`, reset);
}

/** Asks the engine about one input, with retries. Rejects with `NoDecision` unless it gets a well-formed decision. */
export async function askEngine(endpoint: Endpoint, input: Fields): Promise<Decision> {
  const api = dataApiOf(endpoint.url);
  for (let attempt = 1; ; attempt++) {
    try {
      return readDecision(api, await endpoint.post(api === "v1" ? { input } : input));
    } catch (error) {
      const failure = explain(error, endpoint);
      if (!failure.retriable) throw failure;
      if (attempt === ATTEMPTS) throw new NoDecision(`${failure.message}, after ${ATTEMPTS} attempts`);
      await sleep(retryDelay(endpoint.retryBackoff, attempt, Math.random()));
    }
  }
}
