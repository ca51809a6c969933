import { parseJson } from "../kube/object";
import { MASK } from "../secrets/secret-set";
import { hunksBetween, sizeOf, type Hunk, type Range } from "./alignment";
import { escapeText, isVisible, quote } from "./escape";
import { excerpt, excerpts, SHORT_TEXT } from "./excerpts";
import { plural } from "./report";

const CONTEXT = 2;
const MOST_CHANGED_LINES = 100;
const LINE_ROOM = 240;

export interface LineDiff {
  /** Escaped. Each starts with `-`, `+`, `|` or `...`, so no value can pass for a line of a report or of a CI log. */
  lines: string[];
  /** How many lines differ, shown or not. */
  removed: number;
  added: number;
}

/** Each with its line feed, so that a last line without one is another line. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** In quotes if something in it could not be seen, or if it would pass for a line that is. */
function visible(line: string): string {
  const text = line.replace(/\n$/, "");
  const looksQuoted = text.startsWith('"') && parseJson(text) !== undefined;
  return isVisible(text) && !looksQuoted ? text : quote(text);
}

function row(sign: string, text: string): string {
  // An excerpt puts parts of a line together, which may then need escapes of their own.
  return text === "" ? sign : `${sign} ${escapeText(text)}`;
}

/** How two texts differ, line by line. All that is left out is counted. */
export function diffLines(beforeText: string, afterText: string): LineDiff {
  // A last line that has only gained or lost its line feed is a change. One that was never to have any is not.
  const isEnded = [beforeText, afterText].some((text) => text.endsWith("\n"));
  const split = (text: string): string[] => linesOf(isEnded || text === "" ? text : `${text}\n`);
  const [before, after] = [split(beforeText), split(afterText)];
  const hunks = hunksBetween(before, after);

  const parts: string[][] = [];
  let [position, left, shown] = [0, MOST_CHANGED_LINES, 0];
  for (const hunk of hunks) {
    if (left <= 0) break;
    parts.push(
      unchangedRows(before, [position, hunk.removed[0]], shown > 0, true),
      hunkRows(before, after, hunk, left),
    );
    left -= sizeOf(hunk.removed) + sizeOf(hunk.added);
    position = hunk.removed[1];
    shown++;
  }
  const rest = countLines(hunks.slice(shown));
  parts.push(
    shown < hunks.length
      ? [`... ${plural(rest.removed, "more line")} removed and ${rest.added} added`]
      : unchangedRows(before, [position, before.length], shown > 0, false),
    maskedRows(before, hunks),
  );
  return { lines: parts.flat(), ...countLines(hunks) };
}

function countLines(hunks: Hunk[]): Pick<LineDiff, "removed" | "added"> {
  const total = (side: keyof Hunk): number => hunks.reduce((sum, hunk) => sum + sizeOf(hunk[side]), 0);
  return { removed: total("removed"), added: total("added") };
}

function unchangedRows(lines: string[], [start, end]: Range, followsHunk: boolean, leadsHunk: boolean): string[] {
  const rows = (from: number, to: number): string[] =>
    lines.slice(from, to).map((line) => row("|", excerpt(visible(line), SHORT_TEXT)));
  const [from, to] = [followsHunk ? start + CONTEXT : start, leadsHunk ? end - CONTEXT : end];
  if (to - from <= 1) return rows(start, end);
  return [...rows(start, from), `... ${plural(to - from, "unchanged line")}`, ...rows(to, end)];
}

/** Where a hunk does not fit, its two sides share the room. */
function hunkRows(before: string[], after: string[], hunk: Hunk, room: number): string[] {
  const [removed, added] = [before.slice(...hunk.removed), after.slice(...hunk.added)];
  const shown = (own: string[], other: string[]): string[] =>
    own.slice(0, Math.max(Math.ceil(room / 2), room - other.length)).map(visible);
  const [old, fresh] = [shown(removed, added), shown(added, removed)];
  // A long line is cut to where it differs from the one in its place.
  const pairs = old.map((line, index) => {
    const other = fresh[index];
    const isCut = other !== undefined && Math.max(line.length, other.length) > LINE_ROOM;
    return isCut ? excerpts(line, other, LINE_ROOM) : undefined;
  });
  const rows = (side: 0 | 1, lines: string[], all: string[]): string[] => [
    ...lines.map((line, index) => row(side ? "+" : "-", pairs[index]?.[side] ?? excerpt(line, LINE_ROOM))),
    ...(lines.length < all.length
      ? [`... ${plural(all.length - lines.length, "more line")} ${side ? "added" : "removed"}`]
      : []),
    ...(all.at(-1)?.endsWith("\n") === false ? ["... with no line feed at the end"] : []),
  ];
  return [...rows(0, old, removed), ...rows(1, fresh, added)];
}

/** Values are masked before they get here, so two different secrets look the same. */
function maskedRows(before: string[], hunks: Hunk[]): string[] {
  const masked = (lines: string[]): number => lines.filter((line) => line.includes(MASK)).length;
  const count = hunks.reduce((rest, { removed }) => rest - masked(before.slice(...removed)), masked(before));
  return count > 0 ? [`... a change may also be under the mask in ${plural(count, "other line")}`] : [];
}
