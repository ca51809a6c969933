import { computedIn } from "./lookup";
import { field } from "./object";
import type { ItemStep, Path } from "./path";
import type { PathPattern, PatternStep } from "./path-pattern";

class Branch {
  /** The positions of the entries that have a pattern which ends here. */
  readonly ends: number[] = [];
  fields?: Map<string, Branch>;
  positions?: Map<number, Branch>;
  /** By a field of the key, and then by its value. */
  keys?: Map<string, Map<string, Branch>>;
  /** For a step with a wildcard: by the text before the first `*`. */
  starts?: Map<string, Branch>;
  startLengths?: number[];
}

/** Entries with path patterns. Those that may cover a path are found without trying the rest. */
export class PatternIndex<Entry> {
  private readonly root = new Branch();

  constructor(
    readonly entries: readonly Entry[],
    patternsOf: (entry: Entry) => readonly PathPattern[],
  ) {
    entries.forEach((entry, position) => {
      for (const pattern of patternsOf(entry)) pattern.reduce(branchFor, this.root).ends.push(position);
    });
  }

  /** The first entry that passes a test, among those that cover the path and some that nearly do. */
  find(path: Path, declaredAt: readonly unknown[], test: (entry: Entry) => boolean): Entry | undefined {
    const lists = collect(this.root, path, declaredAt, 0, undefined);
    if (lists === undefined) return undefined;
    let first = Infinity;
    for (const ends of lists) {
      const found = ends.find((position) => position >= first || test(this.entries[position] as Entry));
      first = Math.min(first, found ?? Infinity);
    }
    return this.entries[first];
  }
}

function branchFor(from: Branch, step: PatternStep): Branch {
  if ("index" in step) return below((from.positions ??= new Map()), step.index);
  if ("field" in step) {
    const star = step.literal ? -1 : step.field.indexOf("*");
    return star < 0 ? below((from.fields ??= new Map()), step.field) : wildcard(from, step.field.slice(0, star));
  }
  const [name, value = ""] = step.key.find(([, text, literal]) => literal || !text.includes("*")) ?? [];
  if (name === undefined) return wildcard(from, "");
  from.keys ??= new Map();
  const values = computedIn(from.keys, name, () => new Map<string, Branch>());
  return below(values, value);
}

function wildcard(from: Branch, start: string): Branch {
  if (!(from.startLengths ??= []).includes(start.length)) from.startLengths.push(start.length);
  return below((from.starts ??= new Map()), start);
}

function below<Key>(branches: Map<Key, Branch>, key: Key): Branch {
  return computedIn(branches, key, () => new Branch());
}

/** The `ends` along a path. Nearly every search finds nothing, and makes no list. */
function collect(
  from: Branch | undefined,
  path: Path,
  declaredAt: readonly unknown[],
  depth: number,
  earlier: number[][] | undefined,
): number[][] | undefined {
  if (from === undefined) return earlier;
  let found = from.ends.length > 0 ? [...(earlier ?? []), from.ends] : earlier;
  const step = path[depth];
  if (step === undefined) return found;
  if (typeof step === "string") found = collect(from.fields?.get(step), path, declaredAt, depth + 1, found);
  if (!from.starts && (typeof step === "string" || !(from.keys ?? from.positions))) return found;
  for (const branch of otherBranches(from, step, declaredAt[depth]))
    found = collect(branch, path, declaredAt, depth + 1, found);
  return found;
}

function otherBranches(from: Branch, step: string | ItemStep, declaredPosition: unknown): (Branch | undefined)[] {
  const { starts, startLengths = [], positions, keys } = from;
  if (typeof step === "string") return startLengths.map((length) => starts?.get(step.slice(0, length)));
  const branches = [starts?.get(""), positions?.get(step.index)];
  if (declaredPosition !== step.index) branches.push(positions?.get(Number(declaredPosition)));
  keys?.forEach((values, name) => branches.push(values.get(String(field(step.key, name) ?? field(step.item, name)))));
  return branches;
}
