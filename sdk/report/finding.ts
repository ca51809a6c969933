import type { Finding } from "../drift/result";
import { leavesOf } from "../kube/object";
import { describeAuthorship } from "./authorship";
import { escapeText, quote } from "./escape";
import { excerpt, excerpts, SHORT_TEXT } from "./excerpts";
import { diffLines, type LineDiff } from "./line-diff";
import { indented, yamlLines } from "./yaml";

/** The characters of one value that a report has room for. */
export const VALUE_ROOM = 400;

/** A finding's two values as JSON, escaped. Long ones are cut to the places where they differ. */
export function describeValues({ declared, live }: Finding, room = SHORT_TEXT): { declared?: string; live?: string } {
  const [before, after] = [declared, live].map((value) => (value === undefined ? undefined : quote(value)));
  const cut = before && after ? excerpts(before, after, room) : [before, after].map((it) => it && excerpt(it, room));
  return { declared: cut[0] && escapeText(cut[0]), live: cut[1] && escapeText(cut[1]) };
}

function needsLines(value: unknown): boolean {
  const isLongStruct = typeof value === "object" && JSON.stringify(value).length > SHORT_TEXT;
  return isLongStruct || leavesOf(value).some(([, text]) => text.includes("\n"));
}

/** The diff of values that do not read well on one line: text of several lines, and a large struct, as YAML. */
export function lineDiffOf({ declared, live }: Finding): LineDiff | undefined {
  const sides = [declared, live];
  if (!sides.some(needsLines)) return undefined;
  const isText = sides.every((side) => side === undefined || typeof side === "string");
  const textOf = (side: unknown): string =>
    side === undefined ? "" : isText ? String(side) : yamlLines(side).join("\n");
  return diffLines(textOf(declared), textOf(live));
}

/**
 * Safe to print: `spec.replicas: changed from 2 to 5 by kubectl-edit at 2025-01-02T03:04:05Z`. A diff of lines is
 * indented below that.
 */
export function describeFinding(finding: Finding): string {
  const diff = lineDiffOf(finding);
  const change = diff ? `${finding.change} (${describeSize(diff)})` : describeChange(finding);
  const note = finding.note === undefined ? "" : `(${escapeText(finding.note)})`;
  const parts = [`${escapeText(finding.path)}:`, change, describeAuthorship(finding), note];
  return above(diff, parts.filter((part) => part !== "").join(" "));
}

/** The same for a change to the declaration that has not reached the cluster. */
export function describePending(finding: Finding): string {
  const diff = lineDiffOf(finding);
  const { declared = "nothing", live = "nothing" } = diff
    ? { declared: "(-)", live: "(+)" }
    : describeValues(finding, VALUE_ROOM);
  return above(diff, `not deployed: ${escapeText(finding.path)}: declared ${declared}, live ${live}`);
}

function above(diff: LineDiff | undefined, line: string): string {
  return [line, ...indented(diff?.lines ?? [])].join("\n");
}

function describeSize({ removed, added }: LineDiff): string {
  if (removed + added === 0) return "in a secret part";
  const parts = [removed > 0 && `-${removed}`, added > 0 && `+${added}`].filter(Boolean);
  return `${parts.join(" ")} ${Math.max(removed, added) === 1 ? "line" : "lines"}`;
}

function describeChange(finding: Finding): string {
  const { declared, live } = describeValues(finding, VALUE_ROOM);
  switch (finding.change) {
    case "added":
      return live === undefined ? "added" : `added ${live}`;
    case "removed":
      return declared === undefined ? "removed" : `removed ${declared}`;
    case "changed":
    case "reordered":
      return `${finding.change} from ${declared ?? "nothing"} to ${live ?? "nothing"}`;
  }
}
