import { setTimeout as sleep } from "node:timers/promises";
import { parseJson, type Fields } from "../kube/object";
import { dataApiOf, failure, NoDecision, policyApiOf, readDecision, type Decision, type Reply } from "./decision";
import type { Withheld } from "./masked-values";
import { hasDecision, type Policy } from "./rego/dependence";
import { readModules } from "./rego/syntax";

/** Where the engine is, and how a request gets there. */
export interface Endpoint {
  url: URL;
  /** One exchange. It rejects with the reason `TimedOut` once `timeout` has passed. */
  post(body: Fields): Promise<Reply>;
  /** The same for another address of that server. */
  get(url: URL): Promise<Reply>;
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

async function withRetries<Answer>(endpoint: Endpoint, exchange: () => Promise<Answer>): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await exchange();
    } catch (error) {
      const fault = explain(error, endpoint);
      if (!fault.retriable) throw fault;
      if (attempt === ATTEMPTS) throw new NoDecision(`${fault.message}, after ${ATTEMPTS} attempts`);
      await sleep(retryDelay(endpoint.retryBackoff, attempt, Math.random()));
    }
  }
}

/** Asks the engine about one input, with retries. Rejects with `NoDecision` unless it gets a well-formed decision. */
export function askEngine(endpoint: Endpoint, input: Fields): Promise<Decision> {
  const api = dataApiOf(endpoint.url);
  return withRetries(endpoint, async () => readDecision(api, await endpoint.post(api === "v1" ? { input } : input)));
}

/** The engine's rules. Rejects with `NoDecision` for a failure that may pass, which says nothing of what it would show. */
export async function readPolicy(endpoint: Endpoint): Promise<Policy | Withheld> {
  const api = policyApiOf(endpoint.url);
  if (api === undefined) return { why: "the engine's URL is not one of OPA's data API, so its rules cannot be read" };
  return withRetries(endpoint, async () => {
    const reply = await endpoint.get(api.list);
    const { status, text } = reply;
    if (status === 408 || status === 429 || (status >= 500 && status !== 501)) throw failure(reply);
    if (status !== 200) return { why: `the engine does not show its rules (HTTP ${status} for GET /v1/policies)` };
    const rules = readModules(parseJson(text));
    const policy = rules && { rules, decision: api.decision };
    return policy && hasDecision(policy) ? policy : { why: "the engine does not list the rules of this decision" };
  });
}
