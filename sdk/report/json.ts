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
  // One literal: joining parts by spreads takes many times as long.
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    namespace: object.namespace,
    name: object.name,
    status: object.status,
    by: object.by,
    at: object.at,
    user: object.user,
    impersonatedBy: object.impersonatedBy,
    candidates: candidatesJson(object),
    drift: object.drift.map(findingJson),
    ignored: object.ignored.map(({ path, reason, rule }) => ({ path, reason, rule })),
    pending: object.pending.map(findingJson),
    notices: object.notices,
    error: object.error,
    source: object.source,
    file: object.file,
    line: object.line,
    urn: object.urn,
    sourcePosition: object.sourcePosition,
    release: object.release,
    server: object.server,
  };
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
  const { path, change, declared, live, by, at, user, impersonatedBy, note, rule } = finding;
  return {
    path,
    change,
    declared,
    live,
    by,
    at,
    user,
    impersonatedBy,
    candidates: candidatesJson(finding),
    note,
    rule,
  };
}

function candidatesJson({ candidates }: Authorship): Authorship["candidates"] {
  return candidates?.map(({ user, impersonatedBy, at }) => ({ user, impersonatedBy, at }));
}
