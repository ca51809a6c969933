import type { ReportedObject } from "../check/target";
import type { Finding, Status } from "../drift/result";
import { describeRef } from "../kube/object";
import { describeEvent } from "./authorship";
import { escapeText } from "./escape";
import { describeFinding, describePending } from "./finding";
import { notable, placeOf, spansClusters, summarize, type Report } from "./report";

const [RED, GREEN, YELLOW, MAGENTA] = [31, 32, 33, 35];
const COLORS: Record<Status, number> = {
  drifted: RED,
  missing: RED,
  undeclared: RED,
  error: MAGENTA,
  pending: YELLOW,
  unchecked: YELLOW,
  clean: GREEN,
};

export interface TextStyle {
  color: boolean;
  showServer: boolean;
  explain: boolean;
}

/** Everything that there is to say about an object, a line each, escaped. */
export function detailLines(object: ReportedObject, explain: boolean): string[] {
  const ruleOf = ({ rule }: { rule?: string }): string => (explain && rule ? ` [${rule}]` : "");
  const linesOf = (text: string, finding: Finding): string[] =>
    text.split("\n").map((line, index) => (index === 0 ? line + ruleOf(finding) : line));
  const event = describeEvent(object);
  return [
    ...(object.error === undefined ? [] : [`error: ${escapeText(object.error)}`]),
    ...(event === undefined ? [] : [event]),
    ...object.drift.flatMap((finding) => linesOf(describeFinding(finding), finding)),
    ...object.pending.flatMap((finding) => linesOf(describePending(finding), finding)),
    ...object.notices.map((notice) => `note: ${escapeText(notice)}`),
    ...(explain
      ? object.ignored.map((it) => escapeText(`not drift: ${it.path && `${it.path}: `}${it.reason}${ruleOf(it)}`))
      : []),
  ];
}

function withDiffColor(line: string): string {
  return line.replace(/(?<=^ {2})([-+]).*/, (text, sign) => `\u001b[${sign === "+" ? GREEN : RED}m${text}\u001b[0m`);
}

/** A heading such as `Deployment shop/web: drifted (app.yaml:12)`, and the details below it. */
export function objectLines(object: ReportedObject, style: TextStyle, word: string = object.status): string[] {
  const { color, showServer, explain } = style;
  const status = color ? `\u001b[1;${COLORS[object.status]}m${word}\u001b[0m` : word;
  const place = placeOf(object, showServer);
  return [
    `${escapeText(describeRef(object))}: ${status}${place === undefined ? "" : ` (${escapeText(place)})`}`,
    ...detailLines(object, explain).map((line) => `  ${color ? withDiffColor(line) : line}`),
  ];
}

export function formatText(report: Pick<Report, "objects" | "explain">, color = false): string {
  const style = { color, showServer: spansClusters(report.objects), explain: report.explain };
  const blocks = notable(report).map((object) => objectLines(object, style).join("\n"));
  return `${[...blocks, summarize(report.objects)].join("\n\n")}\n`;
}
