import type { ReportedObject } from "../check/target";
import type { Status } from "../drift/result";
import { describeRelease } from "../kube/helm";
import { groupOf } from "../kube/object";
import { escapeText } from "./escape";
import { type Report, countByStatus, unnamedSource } from "./report";

type Labels = Record<string, string>;
export type Sample = [Labels, number];

const sum = (a: number, b: number): number => a + b;

function family(type: string, name: string, help: string, samples: Sample[], merge: typeof sum): string {
  // A collector drops the whole file for one repeated series, and a resource and its Patch can be one object.
  const series = new Map<string, number>();
  for (const [labels, value] of samples) {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}="${escapeText(text).replace(/["\\]/g, "\\$&")}"`);
    const key = `plumbline_${name}{${pairs.join(",")}}`;
    series.set(key, merge(series.get(key) ?? 0, value));
  }
  const lines = [...series].map(([key, value]) => `${key} ${value}\n`);
  return `# HELP plumbline_${name} ${help}\n# TYPE plumbline_${name} ${type}\n${lines.join("")}`;
}

export function gauge(name: string, help: string, samples: Sample[], merge = sum): string {
  return family("gauge", name, help, samples, merge);
}

export function counter(name: string, help: string, samples: Sample[]): string {
  return family("counter", `${name}_total`, help, samples, sum);
}

/** What is known even of a run that failed before it checked anything. */
export function formatRunMetrics(source: string, time: Date, succeeded: boolean): string {
  return [
    gauge("check_success", "1 if the check ran without an error, and otherwise 0.", [[{ source }, Number(succeeded)]]),
    gauge("check_timestamp_seconds", "When the check ended.", [[{ source }, Math.floor(time.getTime() / 1000)]]),
  ].join("");
}

/** `source` names the whole run on every series, so that they can be joined by it. */
function labelsOf(object: ReportedObject, source: string): Labels {
  const { server = "", kind, namespace = "", name, status } = object;
  const release = object.release && { release: describeRelease(object.release) };
  const own = unnamedSource({ source: object.source, release: object.release });
  const declaredIn = own !== undefined && { declared_in: own };
  return { source, server, group: groupOf(object), kind, namespace, name, status, ...release, ...declaredIn };
}

function creationTimes({ objects, source }: Report): string {
  const samples = objects.flatMap((object): Sample[] =>
    object.status === "undeclared" && object.at !== undefined
      ? [[{ ...labelsOf(object, source), by: object.by ?? "" }, Math.floor(Date.parse(object.at) / 1000)]]
      : [],
  );
  return gauge("object_created_timestamp_seconds", "When each undeclared object was created.", samples, Math.max);
}

/** @param report a clean object in it gets no series of its own */
export function formatObjectMetrics(report: Report, counts: Partial<Record<Status, number>>): string {
  const { objects, source, seconds, undeclared } = report;
  const totals = Object.entries(counts).map(([status, count]): Sample => [{ source, status }, count]);
  const each = objects
    .filter(({ status }) => status !== "clean")
    .map((object): Sample => [labelsOf(object, source), object.drift.length]);
  return [
    gauge("objects", `${undeclared ? "Objects" : "Declared objects"}, by status.`, totals),
    gauge("object_findings", "Drift findings of each object that is not clean.", each),
    undeclared ? creationTimes(report) : "",
    gauge("check_duration_seconds", "How long the check took.", [[{ source }, Number(seconds.toFixed(3))]]),
  ].join("");
}

/** For a textfile collector. No label has a field's value or a user. */
export function formatPrometheus(report: Report): string {
  const counts = countByStatus(report.objects, report.undeclared);
  return formatObjectMetrics(report, counts) + formatRunMetrics(report.source, report.time, counts.error === 0);
}
