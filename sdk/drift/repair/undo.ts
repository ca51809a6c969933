import { isFields, listAt, valueAt, withValueAt, type KubeObject, type Location } from "../../kube/object";
import type { Difference } from "../compare/compare";

/** A difference to undo. `expected` stands in where the declaration has no value. */
export type Undo = Pick<Difference, "change" | "declared" | "declaredAt" | "liveAt" | "order"> & { expected?: unknown };

/** The live object with some differences undone, and all else as it was. */
export function restore(live: KubeObject, declared: KubeObject, differences: readonly Undo[]): KubeObject {
  const changesList = ({ change, liveAt, expected }: Undo): boolean =>
    change === "reordered" || (typeof liveAt.at(-1) === "number" && change !== "changed" && expected === undefined);
  const prune = (object: KubeObject, { liveAt, declaredAt }: Undo): KubeObject =>
    withoutEmptied(object, liveAt.slice(0, -1), declared, declaredAt.slice(0, -1));
  const depthOf = (undo: Undo): number => (changesList(undo) ? listOf(undo).length : undo.liveAt.length);

  // Deepest first, since changing a list moves all that is inside it.
  let result = live;
  const done = new Set<string>();
  for (const undo of differences.toSorted((a, b) => depthOf(b) - depthOf(a))) {
    if (!changesList(undo)) {
      result = prune(withValueAt(result, undo.liveAt, undo.change === "added" ? undo.expected : undo.declared), undo);
      continue;
    }
    const list = JSON.stringify(listOf(undo));
    if (done.has(list)) continue;
    done.add(list);
    const ofList = differences.filter((other) => changesList(other) && JSON.stringify(listOf(other)) === list);
    result = withValueAt(result, listOf(undo), restoredList(listAt(result, ...listOf(undo)), ofList));
    if (undo.change !== "reordered") result = prune(result, undo);
  }
  return result;
}

function listOf({ change, liveAt }: Undo): Location {
  return change === "reordered" ? liveAt : liveAt.slice(0, -1);
}

function restoredList(items: unknown[], differences: readonly Undo[]): unknown[] {
  const at = (change: string, position: number): Undo[] =>
    differences.filter((undo) => undo.change === change && undo.liveAt.at(-1) === position);
  const following = (position: number): unknown[] => at("removed", position).map((undo) => undo.declared);
  const order = differences.find((undo) => undo.order)?.order ?? [];
  const queue = [...order];
  const positions = items.map((_, position) => (order.includes(position) ? (queue.shift() ?? position) : position));
  return [
    ...following(-1),
    ...positions.flatMap((position) => [
      ...(at("added", position).length > 0 ? [] : [items[position]]),
      ...following(position),
    ]),
  ];
}

/** Drops maps and lists that had nothing but what was undone, so that a Pod template gets its old hash back. */
function withoutEmptied(object: KubeObject, liveAt: Location, declared: KubeObject, declaredAt: Location): KubeObject {
  const value = valueAt(object, liveAt);
  const isEmpty = (isFields(value) || Array.isArray(value)) && Object.keys(value).length === 0;
  if (!isEmpty || typeof liveAt.at(-1) !== "string" || valueAt(declared, declaredAt) !== undefined) return object;
  // Inside something that the cluster added, an empty struct such as `emptyDir` has a meaning.
  if (declaredAt.includes(-1) && isFields(value)) return object;
  return withoutEmptied(withValueAt(object, liveAt, undefined), liveAt.slice(0, -1), declared, declaredAt.slice(0, -1));
}
