import { Draft } from "../../kube/draft";
import { groupBy } from "../../kube/lookup";
import { isFields, listAt, valueAt, type KubeObject, type Location } from "../../kube/object";
import type { Difference } from "../compare/compare";

/** A difference to undo. `expected` stands in where the declaration has no value. */
export type Undo = Pick<Difference, "change" | "declared" | "declaredAt" | "liveAt" | "order"> & { expected?: unknown };

/** The live object with some differences undone, and all else as it was. */
export function restore(live: KubeObject, declared: KubeObject, differences: readonly Undo[]): KubeObject {
  const changesList = ({ change, liveAt, expected }: Undo): boolean =>
    change === "reordered" || (typeof liveAt.at(-1) === "number" && change !== "changed" && expected === undefined);
  const draft = new Draft(live);
  const prune = ({ liveAt, declaredAt }: Undo): void =>
    dropEmptied(draft, liveAt.slice(0, -1), declared, declaredAt.slice(0, -1));
  const depthOf = (undo: Undo): number => (changesList(undo) ? listOf(undo).length : undo.liveAt.length);
  const keyOfList = (undo: Undo): string => JSON.stringify(listOf(undo));
  const byList = groupBy(differences.filter(changesList), keyOfList);

  // Deepest first, since changing a list moves all that is inside it.
  for (const undo of differences.toSorted((a, b) => depthOf(b) - depthOf(a))) {
    if (!changesList(undo)) {
      draft.set(undo.liveAt, undo.change === "added" ? undo.expected : undo.declared);
      prune(undo);
      continue;
    }
    const ofList = byList.get(keyOfList(undo));
    if (ofList === undefined) continue;
    byList.delete(keyOfList(undo));
    draft.set(listOf(undo), restoredList(listAt(draft.value, ...listOf(undo)), ofList));
    if (undo.change !== "reordered") prune(undo);
  }
  return draft.value;
}

function listOf({ change, liveAt }: Undo): Location {
  return change === "reordered" ? liveAt : liveAt.slice(0, -1);
}

function restoredList(items: unknown[], differences: readonly Undo[]): unknown[] {
  const byPosition = groupBy(differences, ({ change, liveAt }) => `${change} ${liveAt.at(-1)}`);
  const at = (change: string, position: number): Undo[] => byPosition.get(`${change} ${position}`) ?? [];
  const following = (position: number): unknown[] => at("removed", position).map((undo) => undo.declared);
  const order = differences.find((undo) => undo.order)?.order ?? [];
  const [queue, isMoved] = [order.toReversed(), new Set(order)];
  const positions = items.map((_, position) => (isMoved.has(position) ? (queue.pop() ?? position) : position));
  return [
    ...following(-1),
    ...positions.flatMap((position) => [
      ...(at("added", position).length > 0 ? [] : [items[position]]),
      ...following(position),
    ]),
  ];
}

/** Drops maps and lists that had nothing but what was undone, so that a Pod template gets its old hash back. */
function dropEmptied(draft: Draft<KubeObject>, liveAt: Location, declared: KubeObject, declaredAt: Location): void {
  if (typeof liveAt.at(-1) !== "string" || valueAt(declared, declaredAt) !== undefined || !draft.isEmptyAt(liveAt))
    return;
  // Inside something that the cluster added, an empty struct such as `emptyDir` has a meaning.
  if (declaredAt.includes(-1) && isFields(valueAt(draft.value, liveAt))) return;
  draft.set(liveAt, undefined);
  dropEmptied(draft, liveAt.slice(0, -1), declared, declaredAt.slice(0, -1));
}
