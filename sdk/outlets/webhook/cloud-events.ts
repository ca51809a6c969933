import { randomUUID } from "node:crypto";
import type { ReportedObject } from "../../check/target";
import type { Finding } from "../../drift/result";
import { describeRef } from "../../kube/object";
import { escapeLines, escapeText } from "../../report/escape";
import { eventJson } from "../../report/json";
import type { WatchEvent } from "../../watch/events";
import type { WebhookFormat } from "./format";

/** What every intermediary must pass on, less a batch's brackets. */
const MAX_BYTES = 64_000 - 2;
const TEXT_ROOM = 1000;
const FINDINGS_KEPT = 20;

const short = (text: string): string => text.slice(0, TEXT_ROOM);
const withoutValues = (finding: Finding): Finding => ({ ...finding, declared: undefined, live: undefined });

function withFindings(object: ReportedObject, change: (findings: Finding[]) => Finding[]): ReportedObject {
  return { ...object, drift: change(object.drift), pending: change(object.pending) };
}

/** What an object loses, in this order, until its event fits. */
const CUTS: ((object: ReportedObject) => ReportedObject)[] = [
  (object) => ({ ...object, ignored: [] }),
  (object) =>
    withFindings(object, (all) => all.map((it) => (JSON.stringify(it).length > TEXT_ROOM ? withoutValues(it) : it))),
  (object) => withFindings(object, (all) => all.map(withoutValues)),
  (object) => withFindings(object, (all) => all.slice(0, FINDINGS_KEPT)),
  ({ apiVersion, kind, namespace, name, status, server, error }) => {
    const identity = { apiVersion, kind, namespace, name: short(name), server };
    return { ...identity, status, error: error && short(error), drift: [], pending: [], ignored: [], notices: [] };
  },
];

function shortened(event: WatchEvent, cut: (typeof CUTS)[number]): WatchEvent {
  if ("object" in event) return { ...event, object: cut(event.object) };
  return "message" in event ? { ...event, message: short(event.message) } : event;
}

/**
 * CloudEvents 1.0 in JSON. A receiver need not know the batched mode, so it is used only if asked for. Without it,
 * requests may follow each other more closely.
 */
export function cloudEventsFormat(name: string, isBatched: boolean): WebhookFormat {
  const source = `/plumbline/${encodeURIComponent(escapeText(short(name)))}`;
  const envelope = (type: string, time: string, rest: object): string => {
    const context = { specversion: "1.0", id: randomUUID(), source, type: `dev.plumbline.${type}`, time };
    return escapeLines(JSON.stringify({ ...context, datacontenttype: "application/json", ...rest }));
  };
  const encode = (event: WatchEvent, truncated?: true): string => {
    const subject = "object" in event ? short(escapeText(describeRef(event.object))) : undefined;
    return envelope(event.event, event.time, { subject, truncated, data: eventJson(event) });
  };
  return {
    contentType: `application/cloudevents${isBatched ? "-batch" : ""}+json; charset=utf-8`,
    intervalMs: isBatched ? 1000 : 100,
    room: isBatched ? MAX_BYTES : 0,
    item(event) {
      let text = encode(event);
      for (const cut of CUTS) {
        if (Buffer.byteLength(text) <= MAX_BYTES) break;
        event = shortened(event, cut);
        text = encode(event, true);
      }
      return text;
    },
    gap: (message, time) => envelope("skipped", time, { data: { message } }),
    body: (items) => (isBatched ? `[${items.join(",")}]` : items.join("")),
  };
}
