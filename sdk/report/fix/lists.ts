import type { Judged } from "../../drift/judge/verdict";
import { field } from "../../kube/object";
import type { ItemStep } from "../../kube/path";

/** A list with drift in it. */
interface DriftedList {
  /** The length of the path to it. */
  depth: number;
  declared: unknown[];
  live: unknown[];
  /** In it, at any depth. */
  drift: Judged[];
  /** The changes and moves of its own items, whether they are drift or not. */
  differences: Judged[];
}

function addedAt(differences: Judged[], depth: number): Set<unknown> {
  return new Set(differences.flatMap(({ declaredAt, liveAt }) => (declaredAt[depth] === -1 ? [liveAt[depth]] : [])));
}

/** Whether keys are enough to say what changes. If not, the whole list is given. */
export function isAddressable(list: DriftedList): boolean {
  const { depth, declared, live, drift } = list;
  const steps = drift.flatMap(({ path }) => (path[depth] as ItemStep | undefined) ?? []);
  const isTellable = (names: string[]): boolean =>
    [declared, live].every(
      (items) => new Set(items.map((item) => JSON.stringify(names.map((it) => field(item, it))))).size === items.length,
    );
  const gainsOrLoses = ({ declaredAt }: Judged): boolean => declaredAt.length <= depth + 1 || declaredAt[depth] === -1;
  const isReordered = drift.some(({ declaredAt }) => declaredAt.length === depth);
  return (
    steps.every(({ key }) => key !== undefined) &&
    !drift.some((it) => it.atomicFrom <= depth && gainsOrLoses(it)) &&
    (steps.length === 0 || isTellable([...new Set(steps.flatMap(({ key = {} }) => Object.keys(key)))])) &&
    (!isReordered || (live.every((item) => typeof field(item, "name") === "string") && isTellable(["name"])))
  );
}

/** For each live item, the position of the nearest one before it that the new declaration has. */
export function predecessors({ depth, live, drift, differences }: DriftedList): (number | undefined)[] {
  const [undeclared, adopted] = [addedAt(differences, depth), addedAt(drift, depth)];
  let last: number | undefined;
  return live.map((_, position) => {
    const previous = last;
    if (!undeclared.has(position) || adopted.has(position)) last = position;
    return previous;
  });
}

/** The live positions of the declared items that are still there. Undefined where the declared order is to stay. */
function livePositions({ depth, live, differences }: DriftedList): number[] | undefined {
  const reordering = differences.find((it) => it.declaredAt.length === depth);
  if (reordering) return reordering.is === "drift" ? reordering.order : undefined;
  const added = addedAt(differences, depth);
  return [...live.keys()].filter((position) => !added.has(position));
}

/** The positions of the declared items, and the additions, in the order that the new declaration has them. */
export function itemsAfter(list: DriftedList, added: Judged[]): (number | Judged)[] {
  const { depth, declared, differences } = list;
  const positions = livePositions(list)?.toReversed();
  if (!positions) return [...declared.keys(), ...added];
  const gone = new Set(differences.flatMap((it) => (it.change === "removed" ? [it.declaredAt[depth]] : [])));
  // An item that is not deployed yet stays behind the one before it.
  let rank = -1;
  const ranked = [
    ...declared.map((_, item) => ({ item, rank: gone.has(item) ? rank : (rank = positions.pop() ?? rank) })),
    ...added.map((item) => ({ item, rank: Number(item.liveAt[depth]) })),
  ];
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
