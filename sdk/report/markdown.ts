import type { ReportedObject } from "../check/target";
import type { Finding } from "../drift/result";
import { describeRef } from "../kube/object";
import { describeEvent, describeUsers } from "./authorship";
import { escapeText, unicodeEscape } from "./escape";
import { describeValues, lineDiffOf, VALUE_ROOM } from "./finding";
import type { LineDiff } from "./line-diff";
import { notable, placeOf, plural, spansClusters, summarize, type Report } from "./report";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MAX_ROWS = 50;
const GAP = "\n\n";

/** A code span shows text as it is. What could end the span or a table's cell, or be HTML or a link, is escaped. */
function code(text: string | undefined): string {
  return text ? `\`${escapeText(text).replace(/[`|<>]|(?<=\])\(/g, unicodeEscape)}\`` : "";
}

function table(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [heading, heading.map(() => "---"), ...rows.slice(0, MAX_ROWS)].map((row) => `| ${row.join(" | ")} |`);
  return [lines.join("\n"), ...(rows.length > MAX_ROWS ? [`And ${rows.length - MAX_ROWS} more.`] : [])];
}

/** A finding, and the diff of its lines where it has one. */
interface Row {
  finding: Finding;
  diff?: LineDiff;
}

function valueCells({ finding, diff }: Row): string[] {
  const lines = (sign: string, count: number): string => (count > 0 ? sign + plural(count, "line") : "");
  if (diff) return [code(finding.path), lines("-", diff.removed), lines("+", diff.added)];
  const { declared, live } = describeValues(finding, VALUE_ROOM);
  return [finding.path, declared, live].map(code);
}

/** What stays in the report, and a longer form for when there is room. */
interface Block {
  text: string;
  whole?: string;
}

/** No line of a diff starts with a backtick, so none can end the fence. */
function diffBlocks(rows: Row[]): Block[] {
  return rows.slice(0, MAX_ROWS).flatMap(({ finding: { path }, diff }) =>
    diff
      ? {
          text: `${code(path)}: no room for its diff.`,
          whole: [`${code(path)}:\n`, "```diff", ...diff.lines, "```"].join("\n"),
        }
      : [],
  );
}

function section(object: ReportedObject, explain: boolean, showServer: boolean): Block[] {
  const place = placeOf(object, showServer);
  const notes = new Set([
    object.error,
    describeEvent(object),
    ...object.notices,
    ...object.drift.map(({ note }) => note),
  ]);
  const rowsOf = (findings: Finding[]): Row[] => findings.map((finding) => ({ finding, diff: lineDiffOf(finding) }));
  const [drift, pending] = [rowsOf(object.drift), rowsOf(object.pending)];
  const hasUsers = object.drift.some((finding) => describeUsers(finding) !== undefined);
  const driftCells = (row: Row): string[] => [
    ...valueCells(row),
    ...[row.finding.by, row.finding.at, ...(hasUsers ? [describeUsers(row.finding)] : [])].map(code),
  ];
  const ignored = explain ? object.ignored.map(({ path, reason, rule }) => [path, reason, rule].map(code)) : [];
  return [
    `### ${code(describeRef(object))}: ${object.status}${place === undefined ? "" : ` (${code(place)})`}`,
    ...table(["Drift", "Declared", "Live", "By", "At", ...(hasUsers ? ["User"] : [])], drift.map(driftCells)),
    ...diffBlocks(drift),
    ...table(["Not deployed", "Declared", "Live"], pending.map(valueCells)),
    ...diffBlocks(pending),
    ...table(["Not drift", "Reason", "Rule"], ignored),
    ...[...notes].flatMap((note) => (note ? `> ${code(note)}` : [])),
  ].map((block) => (typeof block === "string" ? { text: block } : block));
}

/**
 * For a pull request or a job summary. A long report is cut, so what fails the run comes first, and diffs get only the
 * room that the objects leave.
 */
export function formatMarkdown(report: Report): string {
  const showServer = spansClusters(report.objects);
  const passes = ({ status }: ReportedObject) => Number(!report.failing.has(status));
  const objects = notable(report).sort((a, b) => passes(a) - passes(b));
  const title = `## Plumbline: ${code(report.source)}\n\n${summarize(report.objects)}`;
  const blocks: Block[] = [{ text: title }];
  let room = MAX_LENGTH - title.length;
  for (const [index, object] of objects.entries()) {
    const next = section(object, report.explain, showServer);
    const length = next.reduce((sum, { text }) => sum + GAP.length + text.length, 0);
    if (length > room) {
      blocks.push({ text: `Left out: ${plural(objects.length - index, "object")}. The other formats list them all.` });
      break;
    }
    blocks.push(...next);
    room -= length;
  }
  const texts = blocks.map(({ text, whole = text }) => {
    const chosen = whole.length - text.length <= room ? whole : text;
    room -= chosen.length - text.length;
    return chosen;
  });
  return `${texts.join(GAP)}\n`;
}
