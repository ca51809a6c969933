import type { ReportedObject } from "../check/target";
import type { Finding } from "../drift/result";
import { describeRef } from "../kube/object";
import { describeEvent, describeUsers } from "./authorship";
import { escapeText, unicodeEscape } from "./escape";
import { describeValues } from "./finding";
import { notable, placeOf, plural, spansClusters, summarize, type Report } from "./report";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MAX_ROWS = 50;

/** A code span shows text as it is. What could end the span or a table's cell, or be HTML or a link, is escaped. */
function code(text: string | undefined): string {
  return text ? `\`${escapeText(text).replace(/[`|<>]|(?<=\])\(/g, unicodeEscape)}\`` : "";
}

function table(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [heading, heading.map(() => "---"), ...rows.slice(0, MAX_ROWS)].map((row) => `| ${row.join(" | ")} |`);
  return [lines.join("\n"), ...(rows.length > MAX_ROWS ? [`And ${rows.length - MAX_ROWS} more.`] : [])];
}

function valueCells(finding: Finding): string[] {
  const { declared, live } = describeValues(finding);
  return [finding.path, declared, live].map(code);
}

function section(object: ReportedObject, explain: boolean, showServer: boolean): string {
  const place = placeOf(object, showServer);
  const notes = new Set([
    object.error,
    describeEvent(object),
    ...object.notices,
    ...object.drift.map(({ note }) => note),
  ]);
  const hasUsers = object.drift.some((finding) => describeUsers(finding) !== undefined);
  const drift = object.drift.map((finding) => [
    ...valueCells(finding),
    ...[finding.by, finding.at, ...(hasUsers ? [describeUsers(finding)] : [])].map(code),
  ]);
  const ignored = explain ? object.ignored.map(({ path, reason, rule }) => [path, reason, rule].map(code)) : [];
  return [
    `### ${code(describeRef(object))}: ${object.status}${place === undefined ? "" : ` (${code(place)})`}`,
    ...table(["Drift", "Declared", "Live", "By", "At", ...(hasUsers ? ["User"] : [])], drift),
    ...table(["Not deployed", "Declared", "Live"], object.pending.map(valueCells)),
    ...table(["Not drift", "Reason", "Rule"], ignored),
    ...[...notes].flatMap((note) => (note ? `> ${code(note)}` : [])),
  ].join("\n\n");
}

/** For a pull request or a job summary. What fails the run comes first, since a long report is cut. */
export function formatMarkdown(report: Report): string {
  const showServer = spansClusters(report.objects);
  const passes = ({ status }: ReportedObject) => Number(!report.failing.has(status));
  const objects = notable(report).sort((a, b) => passes(a) - passes(b));
  let text = `## Plumbline: ${code(report.source)}\n\n${summarize(report.objects)}\n`;
  for (const [index, object] of objects.entries()) {
    const next = `\n${section(object, report.explain, showServer)}\n`;
    if (text.length + next.length > MAX_LENGTH) {
      return `${text}\nLeft out: ${plural(objects.length - index, "object")}. The other formats list them all.\n`;
    }
    text += next;
  }
  return text;
}
