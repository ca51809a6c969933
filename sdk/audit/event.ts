import type { Requester } from "../drift/result";
import { field, isFields, listAt, textAt, valueAt, type Fields } from "../kube/object";

/** When the server had a request in hand, in milliseconds since 1970. */
export interface Span {
  from: number;
  to: number;
}

/** Where a request went. */
export interface Address {
  group: string;
  plural: string;
  /** Empty where there is none, as are `name` and `subresource`. */
  namespace: string;
  name: string;
}

/** A request that was accepted, was no dry run as far as the log tells, and so may have changed something. */
export interface Write extends Span, Address {
  requester: Requester;
  verb: string;
  apiVersion: string;
  subresource: string;
  uid?: string;
  /** The user agent, up to its first slash. */
  program: string;
  userAgent: string;
  /** Absent where the log has no URI, and so no query. */
  manager?: string;
  hasSelector?: boolean;
  /** Absent where the log does not tell an apply that creates from one that updates. */
  creates?: boolean;
  /** The server answered with a Status, and not with an object. */
  answeredWithStatus: boolean;
  /** Whether the body was logged, if the request had one. */
  showsRequest: boolean;
  /** A webhook changed the object on its way in. */
  wasMutated: boolean;
  request?: Fields | unknown[];
  response?: Fields;
}

export interface AuditEvent {
  time: number;
  write?: Write;
}

const WRITING_VERBS = new Set(["create", "update", "patch", "delete", "deletecollection"]);
const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;
const LONGEST_NAME = 512;
/** How far from the write itself a log's only timestamp may be. */
const LONE_TIME_SLACK = 2000;

/** With the microseconds, which `Date.parse` drops. NaN for anything else. */
function timeOf(text: string | undefined): number {
  const [, seconds, fraction = "0", zone] = TIME.exec(text ?? "") ?? [];
  return Date.parse(`${seconds}${zone}`) + Number(fraction) * 1000;
}

/** All the time in which a request may have taken effect. */
export function widened({ from, to }: Span): Span {
  return from === to ? { from: from - LONE_TIME_SLACK, to: to + LONE_TIME_SLACK } : { from, to };
}

/** Whether the server may have stamped this time, which it cuts to the second, during the request. */
export function isDuring(stamp: string | undefined, span: Span): boolean {
  return Date.parse(stamp ?? "") <= widened(span).to && !isBefore(stamp, span);
}

/** Whether a time that was cut to the second is from before the request. */
export function isBefore(stamp: string | undefined, span: Span): boolean {
  return Date.parse(stamp ?? "") + 1000 <= widened(span).from;
}

/** An `audit.k8s.io` Event. Undefined if the value is not one. */
export function readEvent(event: unknown): AuditEvent | undefined {
  const [verb, at] = [textAt(event, "verb"), textAt(event, "requestReceivedTimestamp")];
  const from = timeOf(at);
  if (verb === undefined || at === undefined || Number.isNaN(from)) return undefined;
  const to = timeOf(textAt(event, "stageTimestamp")) || from;
  const code = Number(valueAt(event, ["responseStatus", "code"]));
  const isDone = field(event, "stage") === "ResponseComplete" && code >= 200 && code < 300;
  return { time: to, write: isDone && WRITING_VERBS.has(verb) ? writeOf(event, verb, at, { from, to }) : undefined };
}

function writeOf(event: unknown, verb: string, at: string, span: Span): Write | undefined {
  const target = (name: string): string => textAt(event, "objectRef", name) ?? "";
  const uri = textAt(event, "requestURI");
  const query = new URLSearchParams(uri?.includes("?") ? uri.slice(uri.indexOf("?")) : "");
  const [sent, answered] = [field(event, "requestObject"), field(event, "responseObject")];
  const request = isFields(sent) || Array.isArray(sent) ? sent : undefined;
  const response = isFields(answered) ? answered : undefined;
  const isEviction = target("subresource") === "eviction";
  const deleteOptions = verb.startsWith("delete") ? request : isEviction && field(request, "deleteOptions");
  // The server ignores the query of a delete that has a body.
  const isInQuery = query.has("dryRun") && !(verb.startsWith("delete") && request);
  if (isInQuery || listAt(deleteOptions, "dryRun").length > 0) return undefined;

  const [group, plural, subresource] = [target("apiGroup"), target("resource"), target("subresource")];
  const userAgent = textAt(event, "userAgent") ?? "";
  const [program = ""] = userAgent.split("/", 1);
  const annotations = field(event, "annotations");
  const notes = isFields(annotations) ? Object.entries(annotations) : [];
  const isWhole = sent === request && field(annotations, "audit.k8s.io/truncated") === undefined;
  const isCreate = verb === "create" || valueAt(event, ["responseStatus", "code"]) === 201;
  return {
    ...span,
    requester: { ...identityOf(event), at },
    verb,
    group,
    plural,
    subresource,
    apiVersion: [group, target("apiVersion")].filter(Boolean).join("/"),
    // A Namespace is logged as if it were in itself.
    namespace: group === "" && plural === "namespaces" ? "" : target("namespace"),
    name: (verb === "create" && !subresource && textAt(response, "metadata", "name")) || target("name"),
    uid: subresource === "token" ? undefined : textAt(response, "metadata", "uid"),
    program,
    userAgent,
    manager: uri === undefined ? undefined : query.get("fieldManager") || program,
    hasSelector: uri === undefined ? undefined : Boolean(query.get("labelSelector") || query.get("fieldSelector")),
    creates: uri === undefined && verb === "patch" ? undefined : isCreate && !subresource,
    answeredWithStatus: textAt(event, "responseStatus", "status") === "Success" || response?.kind === "Status",
    showsRequest: request !== undefined || (isWhole && textAt(event, "level")?.startsWith("Request") === true),
    wasMutated: notes.some(([key, value]) => key.startsWith("mutation.") && String(value).includes('"mutated":true')),
    request,
    response,
  };
}

function identityOf(event: unknown): Omit<Requester, "at"> {
  const caller = nameOf(field(event, "user"));
  const assumed = field(event, "impersonatedUser");
  return textAt(assumed, "username") ? { user: nameOf(assumed), impersonatedBy: caller } : { user: caller };
}

/** On EKS, many people share a role. The caller chooses the session's name, so it does not replace the role's. */
function nameOf(user: unknown): string {
  const name = textAt(user, "username") || "system:anonymous";
  const session = textAt(user, "extra", "sessionName", 0);
  const isNamed = !session || name.split(/[/:]/).includes(session);
  const whole = isNamed ? name : `${name} (${session})`;
  // A plain slice would keep the whole text in memory.
  return whole.length > LONGEST_NAME ? `${Buffer.from(whole.slice(0, LONGEST_NAME)).toString()}…` : whole;
}
