import { computedIn, groupBy } from "./lookup";
import { keysOfItem, type FieldPosition } from "./managed-fields";
import { field, isFields, type Fields } from "./object";

/** One entry's node of `fieldsV1`, with the position of the entry. */
type Member = readonly [position: number, node: Fields];

/** The field sets of many entries, merged as far down as they are asked about. */
export class OwnerIndex {
  private readonly membersByKey: Map<string, (readonly [key: string, member: Member])[]>;
  /** One node with the keys of them all. */
  private readonly merged: Fields;
  private readonly leaves: number[];
  private readonly children = new Map<string, OwnerIndex>();

  private constructor(private readonly members: readonly Member[]) {
    const below = members.flatMap(([position, node]) =>
      Object.entries(node).flatMap(([key, child]) => (isFields(child) ? [[key, [position, child]] as const] : [])),
    );
    this.membersByKey = groupBy(below, ([key]) => key);
    this.merged = Object.fromEntries(this.membersByKey);
    this.leaves = members
      .filter(([, node]) => Object.keys(node).every((key) => key === "."))
      .map(([position]) => position);
  }

  static of(sets: readonly unknown[]): OwnerIndex {
    return new OwnerIndex(sets.flatMap((set, position) => (isFields(set) ? [[position, set] as const] : [])));
  }

  /** The positions of the entries for which `ownedPathOf` may find this place, in order. */
  candidates(place: FieldPosition): number[] {
    return [...new Set(this.collect(place, 0))].sort((a, b) => a - b);
  }

  private collect(place: FieldPosition, depth: number): number[] {
    const step = place.path[depth];
    if (step === undefined) return this.members.map(([position]) => position);
    const keys = typeof step === "string" ? [`f:${step}`] : keysOfItem(this.merged, step);
    const deeper = keys
      .filter((key) => field(this.merged, key))
      .flatMap((key) => this.child(key).collect(place, depth + 1));
    return depth >= place.atomicFrom ? deeper.concat(this.leaves) : deeper;
  }

  private child(key: string): OwnerIndex {
    const members = (): Member[] => this.membersByKey.get(key)?.map(([, member]) => member) ?? [];
    return computedIn(this.children, key, () => new OwnerIndex(members()));
  }
}
