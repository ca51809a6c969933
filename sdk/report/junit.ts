import type { ReportedObject } from "../check/target";
import { groupKind } from "../kube/object";
import { escapeText } from "./escape";
import { placeOf, positionOf, spansClusters, type Report } from "./report";
import { detailLines } from "./text";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function xml(text: string): string {
  return escapeText(text).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}="${xml(String(value))}"`))
    .join("");
}

function outcomeOf({ status }: ReportedObject, { failing }: Report): "error" | "failure" | "skipped" | undefined {
  if (status === "error") return "error";
  if (failing.has(status)) return "failure";
  return status === "clean" ? undefined : "skipped";
}

function testCase(object: ReportedObject, report: Report, showServer: boolean): string {
  const { namespace, name, release, server, source, status } = object;
  const { file, line } = positionOf(object) ?? {};
  const place = placeOf({ source, release, server }, showServer);
  const title = `${namespace ? `${namespace}/` : ""}${name}${place ? ` (${place})` : ""}`;
  const start = `    <testcase${attributes({ classname: groupKind(object), name: title, file, line })}`;
  const details = detailLines(object, report.explain).map(xml).join("\n");
  const outcome = outcomeOf(object, report);
  if (outcome === undefined && details === "") return `${start}/>`;
  const tag = outcome ?? "system-out";
  const message = outcome === undefined ? "" : attributes({ message: status });
  return `${start}>\n      <${tag}${message}>${details}</${tag}>\n    </testcase>`;
}

/** One test case for each object. A pending or unchecked one is skipped, unless it fails the run. */
export function formatJunit(report: Report): string {
  const outcomes = report.objects.map((object) => outcomeOf(object, report));
  const count = (outcome: string) => outcomes.filter((found) => found === outcome).length;
  const totals = { tests: outcomes.length, failures: count("failure"), errors: count("error") };
  const time = report.seconds.toFixed(3);
  const showServer = spansClusters(report.objects);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "plumbline", ...totals, time })}>`,
    `  <testsuite${attributes({ name: report.source, ...totals, skipped: count("skipped"), time })}>`,
    ...report.objects.map((object) => testCase(object, report, showServer)),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
