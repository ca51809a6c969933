import { counter, formatObjectMetrics, formatRunMetrics, gauge, type Sample } from "../report/prometheus";
import { countByStatus, STATUSES } from "../report/report";
import type { Backlog } from "./backlog";
import type { Sight, View } from "./view";
import type { Webhook } from "./webhook/webhook";

/** When a cluster is lost, all its objects are errors at once. */
const MAX_OBJECT_SERIES = 1000;

export interface Measured {
  view: View;
  stdout: Backlog;
  webhook?: Pick<Webhook, "backlog" | "delivered" | "failures" | "isFailing" | "waiting">;
}

/** The series of `diff -o prometheus`. A zero would say that there is none, so a watcher with doubts gives no zeros. */
function objectMetrics({ report, doubts, isReady }: Sight): string {
  const { objects, source, time, undeclared } = report;
  const counts = countByStatus(objects, undeclared);
  const run = formatRunMetrics(source, time, doubts.length === 0 && counts.error === 0);
  if (!isReady) return run;
  const known = Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0 || doubts.length === 0));
  const notClean = objects.filter(({ status }) => status !== "clean");
  const listed = STATUSES.flatMap((status) => notClean.filter((it) => it.status === status)).slice(
    0,
    MAX_OBJECT_SERIES,
  );
  return [
    formatObjectMetrics({ ...report, objects: listed }, known),
    run,
    gauge("watch_unlisted_objects", "Objects that are not clean, and have no series of their own.", [
      [{ source }, notClean.length - listed.length],
    ]),
  ].join("");
}

export function formatMetrics({ view, stdout, webhook }: Measured): string {
  const sight = view.look();
  const { source } = view.heading;
  const one = (value: number | boolean): Sample[] => [[{ source }, Number(value)]];
  const events = Object.entries(view.counts).map(([event, count]): Sample => [{ source, event }, count]);
  const backlogs = Object.entries({ stdout, ...(webhook && { webhook: webhook.backlog }) });
  const lengths = Object.entries({ stdout: stdout.length, ...(webhook && { webhook: webhook.waiting }) });
  const waiting = lengths.map(([outlet, length]): Sample => [{ source, outlet }, length]);
  const lost = backlogs.flatMap(([outlet, { losses }]) =>
    Object.entries(losses).map(([reason, count]): Sample => [{ source, outlet, reason }, count]),
  );
  return [
    objectMetrics(sight),
    gauge("watch_ready", "1 once the first pass is over.", one(sight.isReady)),
    gauge("watch_healthy", "1 while the watcher sees all that it should.", one(sight.doubts.length === 0)),
    counter("watch_events", "Events, by kind.", events),
    gauge("watch_waiting_events", "Events that wait for an outlet.", waiting),
    counter("watch_skipped_events", "Events that an outlet did not get.", lost),
    ...(webhook
      ? [
          gauge("webhook_healthy", "0 if the last request failed, and otherwise 1.", one(!webhook.isFailing)),
          counter("webhook_failures", "Requests to the webhook that failed.", one(webhook.failures)),
          counter("webhook_delivered_events", "Events that the webhook accepted.", one(webhook.delivered)),
        ]
      : []),
  ].join("");
}
