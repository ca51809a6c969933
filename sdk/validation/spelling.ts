import type { Problems } from "./problems";

/** Edits between two words, where swapping two neighbours counts as one. */
function editDistance(from: string, to: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i - 1]?.[j - 1] ?? 0));
  for (let i = 1; i <= from.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 1; j <= to.length; j++) {
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const replace = at(i - 1, j - 1) + (from[i - 1] === to[j - 1] ? 0 : 1);
      row.push(Math.min(replace, at(i - 1, j) + 1, at(i, j - 1) + 1, swapped ? at(i - 2, j - 2) + 1 : Infinity));
    }
  }
  return at(from.length, to.length);
}

/** The candidate that `word` is most likely a misspelling of, if any is close. Case, `-` and `_` are disregarded. */
export function closestMatch(word: string, candidates: readonly string[]): string | undefined {
  const simplify = (text: string) => text.toLowerCase().replace(/[-_]/g, "");
  const typed = simplify(word);
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  for (const candidate of candidates) {
    const known = simplify(candidate);
    if (Math.abs(known.length - typed.length) > limit) continue;
    const distance = editDistance(typed, known);
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}

/** One sentence: `Did you mean "replicas"?`, or else `Use one of: a, b.` */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = closestMatch(word, candidates);
  return match === undefined ? `Use one of: ${candidates.join(", ")}.` : `Did you mean "${match}"?`;
}

/** `spec.size`, `zones[0]` or `labels["example.com/team"]`. */
export function childPath(path: string, key: string | number): string {
  if (typeof key === "number" || !/^[A-Za-z_]\w*$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === "" ? key : `${path}.${key}`;
}

/** Records each key of an object that is not among `known`. A key whose value is undefined counts as absent. */
export function refuseUnknownKeys(problems: Problems, path: string, value: object, known: readonly string[]): void {
  for (const [key, entry] of Object.entries(value)) {
    if (entry === undefined || known.includes(key)) continue;
    problems.add(childPath(path, key), `is not a known key. ${didYouMean(key, known)}`);
  }
}
