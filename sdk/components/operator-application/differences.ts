import { podSpecLocation } from "../../kube/kinds";
import {
  groupKind,
  isFields,
  isSameValue,
  keyOfObject,
  valueAt,
  type KubeObject,
  type Location,
} from "../../kube/object";
import { startsWith } from "../../kube/path";

// Compares a chart's objects with those of another rendering.

/** A string, number, boolean or null, or a list or map with nothing in it. */
export function isLeaf(value: unknown): boolean {
  return typeof value !== "object" || value === null || Object.keys(value).length === 0;
}

export function allLeavesOf(value: unknown, at: Location = []): [Location, unknown][] {
  if (isLeaf(value)) return [[at, value]];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value as object);
  return entries.flatMap(([step, item]) => allLeavesOf(item, [...at, step]));
}

/** The places of the leaves that `other` has not the same. The lists and maps around them are never among these. */
export function changedLeaves(object: KubeObject, other: KubeObject): Location[] {
  return allLeavesOf(object).flatMap(([at, value]) => (isSameValue(value, valueAt(other, at)) ? [] : [at]));
}

/** The narrowest places that differ. A list with another length differs as a whole, and so does a map with other keys. */
export function changedParts(object: KubeObject, other: KubeObject): Location[] {
  // These have Kubernetes' own keys, and the component must be able to look inside them.
  const hasFixedKeys = (at: Location) => [["metadata"], podSpecLocation(object) ?? []].some((to) => startsWith(to, at));

  function compare(one: unknown, two: unknown, at: Location): Location[] {
    if (one === undefined || isSameValue(one, two)) return [];
    if (Array.isArray(one) && Array.isArray(two) && one.length === two.length) {
      return one.flatMap((item, index) => compare(item, two[index], [...at, index]));
    }
    if (!isFields(one) || !isFields(two)) return [at];
    const keys = Object.keys(one);
    if (!hasFixedKeys(at) && !isSameValue(keys.toSorted(), Object.keys(two).sort())) return [at];
    return keys.flatMap((key) => compare(one[key], two[key], [...at, key]));
  }
  return compare(object, other, []);
}

/** Finds each object in another rendering, where its name may differ. */
export function counterparts(objects: KubeObject[], others: KubeObject[]): Map<KubeObject, KubeObject | undefined> {
  const isSameList = isSameValue(objects.map(groupKind), others.map(groupKind));
  const byKey = new Map(others.map((other) => [keyOfObject(other), other]));
  return new Map(objects.map((it, index) => [it, isSameList ? others[index] : byKey.get(keyOfObject(it))]));
}
