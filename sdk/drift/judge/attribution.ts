import { isBuiltIn, isPod } from "../../kube/kinds";
import { countOwned, ownedPathOf } from "../../kube/managed-fields";
import { field, isFields, valueAt, type KubeObject } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import type { Difference } from "../compare/compare";
import { isForeign, ownersOf, type FieldManager } from "../field-managers";
import { tokenVolumeOf, type RelatedObjects } from "../known/admission-plugins";
import { isImmutable } from "../known/immutable";
import { GUARD_PREFIX } from "../stored/annotations";

// managedFields do not always tell who made a difference. Here are the known ways in which they are silent or mislead.

interface Writers {
  managers: readonly FieldManager[];
  ofOtherVersions: FieldManager[];
}

/** Whether an edit here would have left an owner. */
export function isInManagedFields(difference: Difference, { managers, ofOtherVersions }: Writers): boolean {
  return managers.length > 0 && inOtherVersions(difference, ofOtherVersions).length === 0;
}

/** In `autoscaling/v1`, these annotations stand for parts of the spec of `v2`. */
const SPEC_AS_ANNOTATION = /^autoscaling\.alpha\.kubernetes\.io\/(metrics|behavior|scale-\w+-tolerance)$/;

function inOtherVersions({ path }: Difference, ofOtherVersions: FieldManager[]): FieldManager[] {
  return path[0] === "metadata" && !SPEC_AS_ANNOTATION.test(String(path[2])) ? [] : ofOtherVersions;
}

/** An entry for another API version names that version's paths, so it cannot be matched with this one's. */
export function writersOfOtherVersions(managers: readonly FieldManager[], live: KubeObject): FieldManager[] {
  return managers.filter(
    (manager) =>
      isForeign(manager) &&
      manager.entry.apiVersion !== live.apiVersion &&
      !manager.entry.subresource &&
      field(manager.entry.fieldsV1, "f:spec") !== undefined,
  );
}

/** A Pod's spec is immutable, and any other spec is as it was created while the generation is 1. */
export function cannotBeEdited({ path }: Difference, live: KubeObject): boolean {
  return path[0] === "spec" && (isPod(live) || live.metadata.generation === 1);
}

/**
 * Whether an unowned value may be a write through `scale`. The server records none that sets zero, and none while the
 * replicas have no owner: after a zero, or where they were left to their default.
 */
export function mayBeScaled({ change, path, live: value }: Difference, live: KubeObject): boolean {
  if (fieldPathOf(path) !== "spec.replicas" || change === "removed") return false;
  // A custom resource's webhook commonly chooses the replicas, and its autoscaler cannot be found.
  return isBuiltIn(live) || (change === "changed" && value === 0);
}

/** Whether this is a kind of edit that never appears in managedFields, whoever makes it. */
export function leavesNoManager({ change, path, live }: Difference): boolean {
  return change === "removed" || change === "reordered" || (live === 0 && fieldPathOf(path) === "spec.replicas");
}

/**
 * An apply owns the zeros that it sends, though the server drops them, as with `initialDelaySeconds: 0`. A later removal
 * of their struct does not take those from it, so it would seem to own the struct still.
 */
export function ownsOnlyZeros({ entry }: FieldManager, difference: Difference): boolean {
  const keys =
    difference.change === "removed" && typeof difference.declared === "object" && ownedPathOf(entry, difference)?.keys;
  const values = keys ? withoutZeros(difference.declared) : undefined;
  return keys && values !== undefined ? countOwned(valueAt(entry.fieldsV1, keys), values) === 0 : false;
}

function withoutZeros(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutZeros) : undefined;
  if (!isFields(value)) return value || undefined;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutZeros(inner)]);
  const kept = entries.filter(([, inner]) => inner !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Who may have made a difference, given the owners of its place. */
export function authorsOf(
  difference: Difference,
  owners: FieldManager[],
  { managers, ofOtherVersions }: Writers,
): FieldManager[] {
  if (owners.length === 0 && !leavesNoManager(difference)) {
    const others = inOtherVersions(difference, ofOtherVersions);
    if (others.length > 0) return others;
  }
  const writers = owners.some(isForeign) ? withoutLaterAppliers(owners) : owners;
  const { path, atomicFrom } = difference;
  if (path[0] !== "data") return writers;
  // An apply of a Secret's `stringData` is recorded under that name, and leaves `data` to its earlier owner.
  return writers.concat(ownersOf(managers, { path: path.with(0, "stringData"), atomicFrom }).filter(isForeign));
}

/**
 * An Update entry owns only what it changed, so it is the author. Someone who then applies the same value becomes a
 * co-owner without changing anything, and is left out.
 */
function withoutLaterAppliers(owners: FieldManager[]): FieldManager[] {
  const updaters = owners.filter(({ role, entry }) => role !== "unrecorded" && entry.operation === "Update");
  const isLater = (owner: FieldManager): boolean =>
    owner.entry.operation === "Apply" && (owner.role === "person" ? updaters.length > 0 : updaters.some(isForeign));
  return owners.filter((owner) => !isForeign(owner) || !isLater(owner));
}

/**
 * The managers that may have created the object from a copy of an earlier one. A person who did owns more of it than
 * any other, while one who edited it later owns only the edit.
 */
export function copiersAmong(managers: readonly FieldManager[], declared: KubeObject): Set<FieldManager> {
  const shares = managers.map(({ entry }) => countOwned(entry.fieldsV1, declared));
  const byHand = ({ role }: FieldManager): boolean => role === "person" || role === "script";
  const most = Math.max(...shares);
  return new Set(managers.filter((manager, index) => !byHand(manager) || shares[index] === most));
}

/**
 * Whether someone has run `kubectl get -o yaml | kubectl apply --server-side`. That makes them an owner of what the
 * server had assigned, such as a Service's `clusterIPs`, though they changed nothing.
 */
export function isReappliedExport(difference: Difference, { entry }: FieldManager, live: KubeObject): boolean {
  const ownsAddress = ownedPathOf(entry, { path: ["spec", "clusterIPs"], atomicFrom: Infinity }) !== undefined;
  return entry.operation === "Apply" && (ownsAddress || isImmutable(difference, live));
}

/**
 * Whether Pulumi owns a Pod's `nodeName` only because of the guard. With it under `ignoreChanges`, an update sends
 * the live spec back, and with it the node that the scheduler chose.
 */
export function isReappliedNodeName({ change, path }: Difference, live: KubeObject): boolean {
  if (change !== "added" || !isPod(live) || fieldPathOf(path) !== "spec.nodeName") return false;
  return Object.keys(live.metadata.annotations ?? {}).some((key) => key.startsWith(GUARD_PREFIX));
}

/** A Pod made from a copy of a running one names the node that the scheduler had chosen. */
export function isCopiedNodeName(
  { path }: Difference,
  manager: FieldManager | undefined,
  live: KubeObject,
  related: RelatedObjects,
): boolean {
  if (!isPod(live) || fieldPathOf(path) !== "spec.nodeName") return false;
  if (manager === undefined) return true;
  const name = tokenVolumeOf(live, related);
  const serverSet = [
    ["spec", "preemptionPolicy"],
    ["spec", "volumes", { index: 0, item: { name } }],
  ];
  return serverSet.some((place) => ownedPathOf(manager.entry, { path: place, atomicFrom: Infinity }));
}
