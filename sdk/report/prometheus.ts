import { describeRelease } from "../kube/helm";
import { groupOf } from "../kube/object";
import { escapeText } from "./escape";
import { type Report, STATUSES, countByStatus } from "./report";

type Labels = Record<string, string>;
type Sample = [Labels, number];

function gauge(name: string, help: string, samples: Sample[]): string {
  // A collector drops the whole file for one repeated series, and a resource and its Patch can be one object.
  const series = new Map<string, number>();
  for (const [labels, value] of samples) {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}="${escapeText(text).replace(/["\\]/g, "\\$&")}"`);
    const key = `plumbline_${name}{${pairs.join(",")}}`;
    series.set(key, (series.get(key) ?? 0) + value);
  }
  const lines = [...series].map(([key, value]) => `${key} ${value}\n`);
  return `# HELP plumbline_${name} ${help}\n# TYPE plumbline_${name} gauge\n${lines.join("")}`;
}

/** What is known even of a run that failed before it checked anything. */
export function formatRunMetrics(source: string, time: Date, succeeded: boolean): string {
  return [
    gauge("check_success", "1 if the check ran without an error, and otherwise 0.", [[{ source }, Number(succeeded)]]),
    gauge("check_timestamp_seconds", "When the check ended.", [[{ source }, Math.floor(time.getTime() / 1000)]]),
  ].join("");
}

/** For a textfile collector. A clean object has no series of its own, and no label has a field's value. */
export function formatPrometheus({ objects, source, time, seconds }: Report): string {
  const counts = countByStatus(objects);
  const totals = STATUSES.map((status): Sample => [{ source, status }, counts[status]]);
  const each = objects
    .filter(({ status }) => status !== "clean")
    .map((object): Sample => {
      const { server = "", kind, namespace = "", name, status, drift } = object;
      const release = object.release && { release: describeRelease(object.release) };
      return [{ source, server, group: groupOf(object), kind, namespace, name, status, ...release }, drift.length];
    });
  return [
    gauge("objects", "Declared objects, by status.", totals),
    gauge("object_findings", "Drift findings of each object that is not clean.", each),
    gauge("check_duration_seconds", "How long the check took.", [[{ source }, Number(seconds.toFixed(3))]]),
    formatRunMetrics(source, time, counts.error === 0),
  ].join("");
}
