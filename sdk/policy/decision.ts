import { unescape } from "node:querystring";
import { field, isFields, parseJson } from "../kube/object";

/** What the policy says about one object. */
export interface Decision {
  /** Any entry denies the object. */
  errors: string[];
  annotations: Record<string, string>;
}

/** OPA's data APIs. In v0 the input and the answer are bare; v1 wraps them in `input` and `result`. */
export type DataApi = "v0" | "v1";

/** The engine gave no usable decision, which denies the object. */
export class NoDecision extends Error {
  constructor(
    message: string,
    readonly retriable = false,
  ) {
    super(message);
  }
}

const UNDEFINED = "policy decision is undefined";

/** A URL with neither `/v0/data` nor `/v1/data` is a plain webhook, which is spoken to as v0. */
export function dataApiOf(url: URL): DataApi {
  return /\/(v[01])\/data(\/|$)/.exec(url.pathname)?.[1] === "v1" ? "v1" : "v0";
}

/** Where the engine lists its rules, and the decision's place among them. Undefined for a plain webhook. */
export function policyApiOf(url: URL): { list: URL; decision: string[] } | undefined {
  const [, prefix, path] = /^(.*?)\/v[01]\/data\/(.*)$/.exec(url.pathname) ?? [];
  if (path === undefined) return undefined;
  const list = Object.assign(new URL(url), { pathname: `${prefix}/v1/policies` });
  return {
    list,
    decision: path
      .split("/")
      .filter(Boolean)
      .map((step) => unescape(step)),
  };
}

export interface Reply {
  status: number;
  retryAfter?: string;
  text: string;
}

function malformed(what: string): NoDecision {
  return new NoDecision(`the policy engine's answer is malformed: ${what}`);
}

/** OPA's own account of a failure. Any other body may be a proxy's page that repeats the request's headers. */
function engineDetail(body: string): string {
  const answer = parseJson(body);
  const errors = field(answer, "errors");
  const messages = [answer, ...(Array.isArray(errors) ? (errors as unknown[]) : [])]
    .filter((entry) => typeof field(entry, "code") === "string")
    .map((entry) => field(entry, "message"))
    .filter((message) => typeof message === "string");
  return messages.length > 0 ? ` (${messages.join(": ")})` : "";
}

export function failure({ status, retryAfter, text }: Reply): NoDecision {
  if (status === 404) return new NoDecision(UNDEFINED);
  const retriable = retryAfter !== undefined || status === 429 || (status >= 500 && status !== 503);
  return new NoDecision(`the policy engine answered with HTTP ${status}${engineDetail(text)}`, retriable);
}

function readDocument(document: unknown): Decision {
  if (!isFields(document)) throw malformed("the decision is not an object");
  const errors = field(document, "errors") ?? [];
  const annotations = field(document, "annotations") ?? {};
  if (!Array.isArray(errors) || !errors.every((error) => typeof error === "string")) {
    throw malformed('"errors" is not a list of strings');
  }
  if (errors.length > 0) return { errors, annotations: {} };
  if (!isFields(annotations)) throw malformed('"annotations" is not an object');
  for (const [key, value] of Object.entries(annotations)) {
    if (typeof value !== "string") throw malformed(`the annotation "${key}" is not a string; use json.marshal`);
  }
  return { errors, annotations: annotations as Record<string, string> };
}

/** The decision in a reply. Throws `NoDecision` for anything else. */
export function readDecision(api: DataApi, reply: Reply): Decision {
  if (reply.status < 200 || reply.status > 299) throw failure(reply);
  const answer = parseJson(reply.text);
  if (answer === undefined) throw malformed(reply.text.trim() === "" ? "it is empty" : "it is not JSON");
  if (!isFields(answer)) throw malformed("it is not an object");
  if (api === "v1") {
    if (!Object.hasOwn(answer, "result")) throw new NoDecision(UNDEFINED);
    return readDocument(answer.result);
  }
  // A v1 endpoint behind a rewriting proxy: read as v0, its every answer would admit.
  if (["errors", "annotations"].some((key) => field(answer.result, key) !== undefined && !Object.hasOwn(answer, key))) {
    throw malformed('it is wrapped in "result" as by the v1 API, and the URL does not contain /v1/data');
  }
  return readDocument(answer);
}
