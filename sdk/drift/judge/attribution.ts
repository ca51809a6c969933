import { isBuiltIn, isPod } from "../../kube/kinds";
import { ownedPathOf, countOwned } from "../../kube/managed-fields";
import { field, type KubeObject } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import type { Difference } from "../compare/compare";
import { isForeign, ownersOf, type FieldManager } from "../field-managers";
import { tokenVolumeOf, type RelatedObjects } from "../known/admission-plugins";
import { isImmutable } from "../known/immutable";
import { GUARD_ANNOTATIONS } from "../stored/annotations";

// Where the ownership record is silent about an edit, or names a writer that made none.

/** Whether an edit here would have left an owner. */
export function isInManagedFields({ path }: Difference, managers: readonly FieldManager[], live: KubeObject): boolean {
  // A record kept in another API version names other paths.
  const inOtherVersion = ({ entry }: FieldManager): boolean =>
    entry.apiVersion !== live.apiVersion && !entry.subresource && field(entry.fieldsV1, "f:spec") !== undefined;
  return (
    managers.length > 0 &&
    (path[0] === "metadata" || !managers.some((manager) => isForeign(manager) && inOtherVersion(manager)))
  );
}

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

/** Whether this is a kind of edit that has no writer on record, whoever makes it. */
export function leavesNoManager({ change, path, live }: Difference): boolean {
  return change === "removed" || change === "reordered" || (live === 0 && fieldPathOf(path) === "spec.replicas");
}

/** Who may have made a difference, given the owners of its place. */
export function authorsOf(difference: Difference, owners: FieldManager[], managers: readonly FieldManager[]): FieldManager[] {
  // An apply of a Secret's `stringData` is recorded under that name, and leaves `data` to its earlier owner.
  const [top, ...key] = difference.path;
  const asText = top === "data" ? ownersOf(managers, { ...difference, path: ["stringData", ...key] }) : [];
  return [...withoutLaterAppliers(owners), ...asText.filter(isForeign)];
}

/** An update owns only what it changed. A person who applies the same value afterwards shares it, and changed nothing. */
function withoutLaterAppliers(owners: FieldManager[]): FieldManager[] {
  const hasAuthor = owners.some(({ role, entry }) => role !== "unrecorded" && entry.operation === "Update");
  return owners.filter(({ role, entry }) => !hasAuthor || role !== "person" || entry.operation !== "Apply");
}

/** A person who made the object from a copy owns most of it. One who edited it later owns only the edit. */
export function mayHaveCopied(manager: FieldManager, managers: readonly FieldManager[], declared: KubeObject): boolean {
  const share = ({ entry }: FieldManager): number => countOwned(entry.fieldsV1, declared);
  return manager.role !== "person" || managers.every((other) => share(other) <= share(manager));
}

/** Whether a server-side apply of the object's own export has claimed what the server had put there. */
export function isReappliedExport(difference: Difference, { entry }: FieldManager, live: KubeObject): boolean {
  const ownsAddress = ownedPathOf(entry, { path: ["spec", "clusterIPs"], atomicFrom: Infinity }) !== undefined;
  return entry.operation === "Apply" && (ownsAddress || isImmutable(difference, live));
}

/** An update that holds the live spec sends the scheduler's choice back, which makes the deployer its owner. */
export function isReappliedNodeName({ change, path }: Difference, live: KubeObject): boolean {
  const reapplied = live.metadata.annotations?.[GUARD_ANNOTATIONS.token]?.includes("adopted") === true;
  return reapplied && change === "added" && isPod(live) && fieldPathOf(path) === "spec.nodeName";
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
