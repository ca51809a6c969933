import { hunksBetween, type Range } from "./alignment";
import { plural } from "./report";

/** A text up to this length is shown whole. */
export const SHORT_TEXT = 120;
/** Characters that are kept on each side of a change. */
const CONTEXT = 20;
/** To leave out fewer would save nothing, since it takes words to say so. */
const SHORTEST_CUT = 40;

/** The start of a text, and how much follows. */
export function excerpt(text: string, room: number): string {
  const characters = [...text];
  if (characters.length <= room + SHORTEST_CUT) return text;
  return `${characters.slice(0, room).join("")}...(${plural(characters.length - room, "more character")})`;
}

/** Two lines, each cut to about `room` characters around the places where they differ. Every cut gives its size. */
export function excerpts(before: string, after: string, room: number): [string, string] {
  if (before === after || Math.max(before.length, after.length) <= SHORT_TEXT)
    return [excerpt(before, room), excerpt(after, room)];
  const [a, b] = [[...before], [...after]];
  const hunks = hunksBetween(a, b);
  const [removed, added] = [hunks.map((hunk) => hunk.removed), hunks.map((hunk) => hunk.added)];
  return [around(a, windows(removed, a.length), room), around(b, windows(added, b.length), room)];
}

/** The changes with their context. Those that are close share a window. */
function windows(changes: Range[], length: number): Range[] {
  const merged: Range[] = [];
  for (const [start, end] of changes) {
    const previous = merged.at(-1) ?? [0, 0];
    const to = length - end < CONTEXT + SHORTEST_CUT ? length : end + CONTEXT;
    const isClose = start - CONTEXT - previous[1] < SHORTEST_CUT;
    if (isClose) merged.pop();
    merged.push([isClose ? previous[0] : start - CONTEXT, to]);
  }
  return merged;
}

function around(characters: string[], shown: Range[], room: number): string {
  const unchanged = (count: number): string => `...(${plural(count, "unchanged character")})`;
  let [text, position, left] = ["", 0, room];
  for (const [index, [start, end]] of shown.entries()) {
    if (start > position) text += `${unchanged(start - position)}...`;
    position = end - start <= left + SHORTEST_CUT ? end : start + left;
    text += characters.slice(start, position).join("");
    left -= position - start;
    const places = shown.length - index - (position === end ? 1 : 0);
    if (left < 2 * CONTEXT && places > 0)
      return `${text}...(${plural(characters.length - position, "more character")}, changed in ${plural(places, "place")})`;
  }
  return position < characters.length ? text + unchanged(characters.length - position) : text;
}
