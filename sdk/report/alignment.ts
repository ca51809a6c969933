/** A half-open range of positions. */
export type Range = readonly [start: number, end: number];

/** One place where two sequences differ. One of the ranges may be empty. */
export interface Hunk {
  removed: Range;
  added: Range;
}

type Match = readonly [before: number, after: number];

/** The search ends after this many steps for each item, so its cost grows with the input and no faster. */
const STEPS_PER_ITEM = 20;
const SPARE_STEPS = 100_000;
/** Its memory grows with the square of this. */
const MOST_EDITS = 2000;

/**
 * Where two sequences differ. What lies between the hunks is always the same in both. They are as small as can be,
 * unless finding that is too costly: then all from the first difference to the last is one hunk.
 */
export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  let [start, beforeEnd, afterEnd] = [0, before.length, after.length];
  while (start < beforeEnd && start < afterEnd && before[start] === after[start]) start++;
  while (beforeEnd > start && afterEnd > start && before[beforeEnd - 1] === after[afterEnd - 1]) {
    beforeEnd--;
    afterEnd--;
  }
  const matches = matchesBetween(before.slice(start, beforeEnd), after.slice(start, afterEnd));
  matches.push([beforeEnd - start, afterEnd - start]);

  const hunks: Hunk[] = [];
  let [x, y] = [0, 0];
  for (const [nextX, nextY] of matches) {
    if (nextX > x || nextY > y) hunks.push({ removed: [start + x, start + nextX], added: [start + y, start + nextY] });
    [x, y] = [nextX + 1, nextY + 1];
  }
  return hunks;
}

/** An item that one side lacks matches nothing. Without those, even a file with every line changed is no work. */
function matchesBetween(before: readonly string[], after: readonly string[]): Match[] {
  const shared = (items: readonly string[], others: readonly string[]) => {
    const known = new Set(others);
    return {
      items: items.filter((item) => known.has(item)),
      positions: [...items.keys()].filter((position) => known.has(items[position] as string)),
    };
  };
  const [a, b] = [shared(before, after), shared(after, before)];
  return commonSubsequence(a.items, b.items).map(([x, y]) => [a.positions[x] as number, b.positions[y] as number]);
}

/** For some number of edits: how far along the first sequence they reach, by how many of them are removals. */
type Reach = Int32Array;

/** The best way to this many removals with one edit more. */
function advance(last: Reach, removals: number): { x: number; from: number } {
  const [byAdding = -1, byRemoving = -2] = [last[removals], last[removals - 1]];
  return byAdding > byRemoving ? { x: byAdding, from: removals } : { x: byRemoving + 1, from: removals - 1 };
}

/** Myers' algorithm. Empty if it gives up. */
function commonSubsequence(a: readonly string[], b: readonly string[]): Match[] {
  const reaches: Reach[] = [];
  let steps = SPARE_STEPS + STEPS_PER_ITEM * (a.length + b.length);
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const last = reaches.at(-1);
    const reach = new Int32Array(edits + 1);
    reaches.push(reach);
    for (let removals = 0; removals <= edits; removals++) {
      const start = last ? advance(last, removals).x : 0;
      const shift = edits - 2 * removals;
      let x = start;
      while (x < a.length && a[x] === b[x + shift]) x++;
      reach[removals] = x;
      if (x === a.length && x + shift === b.length) return matchesAlong(reaches, removals);
      steps -= 1 + x - start;
      if (steps < 0) return [];
    }
  }
  return [];
}

function matchesAlong(reaches: Reach[], removalsInAll: number): Match[] {
  const matches: Match[] = [];
  let removals = removalsInAll;
  for (let edits = reaches.length - 1; edits >= 0; edits--) {
    const last = reaches[edits - 1];
    const { x: start, from } = last ? advance(last, removals) : { x: 0, from: 0 };
    for (let x = (reaches[edits]?.[removals] ?? 0) - 1; x >= start; x--) matches.push([x, x + edits - 2 * removals]);
    removals = from;
  }
  return matches.reverse();
}

export function sizeOf([start, end]: Range): number {
  return end - start;
}
