import type { ReportedObject } from "../check/target";
import type { Authorship, Finding, Status } from "../drift/result";
import { escapeLines } from "./escape";
import { countByStatus, type Report } from "./report";

/** JSON that is safe on a terminal too: JSON.stringify leaves C1 controls and bidi overrides as they are. */
export function safeJson(value: unknown): string {
  return `${escapeLines(JSON.stringify(value, undefined, 2))}\n`;
}

/** As schema/report.schema.json describes it. It has no time of its own, so equal results give equal text. */
export function formatJson({ objects, undeclared }: Report): string {
  return safeJson({ summary: countByStatus(objects, undeclared), objects: objects.map(objectJson) });
}

/** Fields are picked by name, so that the order is fixed and nothing else that a result carries is printed. */
export function objectJson(object: ReportedObject): Record<string, unknown> {
  const { apiVersion, kind, namespace, name, status, notices, error, file, line, urn, release, server, source } =
    object;
  const { sourcePosition } = object;
  const identity = { apiVersion, kind, namespace, name, status, ...authorshipJson(object) };
  const differences = {
    drift: object.drift.map(findingJson),
    ignored: object.ignored.map(({ path, reason, rule }) => ({ path, reason, rule })),
    pending: object.pending.map(findingJson),
  };
  return { ...identity, ...differences, notices, error, source, file, line, urn, sourcePosition, release, server };
}

/** The fields that any of a watcher's events may have. */
interface ReportedEvent {
  event: string;
  time: string;
  summary?: Partial<Record<Status, number>>;
  object?: ReportedObject;
  message?: string;
}

/** As schema/event.schema.json describes it. */
export function eventJson({ event, time, summary, object, message }: ReportedEvent): Record<string, unknown> {
  const fields = { event, time, summary, object: object && objectJson(object), message };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function findingJson(finding: Finding): Finding {
  const { path, change, declared, live, note, rule } = finding;
  return { path, change, declared, live, ...authorshipJson(finding), note, rule };
}

function authorshipJson({ by, at, user, impersonatedBy, candidates }: Authorship): Authorship {
  const requesters = candidates?.map((it) => ({ user: it.user, impersonatedBy: it.impersonatedBy, at: it.at }));
  return { by, at, user, impersonatedBy, candidates: requesters };
}
