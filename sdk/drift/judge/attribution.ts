import { isBuiltIn, isPod } from "../../kube/kinds";
import { claimOf, countOwned } from "../../kube/managed-fields";
import { field, type KubeObject } from "../../kube/object";
import { trailOf } from "../../kube/path";
import type { Difference } from "../compare/compare";
import { isOutsider, ownersOf, type Writer } from "../field-managers";
import { tokenVolumeOf, type Facts } from "../known/admission-plugins";
import { isImmutable } from "../known/immutable";
import { MARKS } from "../stored/annotations";

// Where the ownership record is silent about an edit, or names a writer that made none.

/** Whether an edit here would have left an owner. */
export function isOnRecord({ path }: Difference, writers: readonly Writer[], live: KubeObject): boolean {
  // A record kept in another API version names other paths.
  const inOtherVersion = ({ entry }: Writer): boolean =>
    entry.apiVersion !== live.apiVersion && !entry.subresource && field(entry.fieldsV1, "f:spec") !== undefined;
  return (
    writers.length > 0 &&
    (path[0] === "metadata" || !writers.some((writer) => isOutsider(writer) && inOtherVersion(writer)))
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
  if (trailOf(path) !== "spec.replicas" || change === "removed") return false;
  // A custom resource's webhook commonly chooses the replicas, and its autoscaler cannot be found.
  return isBuiltIn(live) || (change === "changed" && value === 0);
}

/** Whether this is a kind of edit that has no writer on record, whoever makes it. */
export function leavesNoWriter({ change, path, live }: Difference): boolean {
  return change === "removed" || change === "reordered" || (live === 0 && trailOf(path) === "spec.replicas");
}

/** Who may have made a difference, given the owners of its place. */
export function authorsOf(difference: Difference, owners: Writer[], writers: readonly Writer[]): Writer[] {
  // An apply of a Secret's `stringData` is recorded under that name, and leaves `data` to its earlier owner.
  const [top, ...key] = difference.path;
  const asText = top === "data" ? ownersOf(writers, { ...difference, path: ["stringData", ...key] }) : [];
  return [...withoutBystanders(owners), ...asText.filter(isOutsider)];
}

/** An update owns only what it changed. A person who applies the same value afterwards shares it, and changed nothing. */
function withoutBystanders(owners: Writer[]): Writer[] {
  const hasAuthor = owners.some(({ role, entry }) => role !== "unrecorded" && entry.operation === "Update");
  return owners.filter(({ role, entry }) => !hasAuthor || role !== "person" || entry.operation !== "Apply");
}

/** A person who made the object from a copy owns most of it. One who edited it later owns only the edit. */
export function mayHaveCopied(writer: Writer, writers: readonly Writer[], declared: KubeObject): boolean {
  const share = ({ entry }: Writer): number => countOwned(entry.fieldsV1, declared);
  return writer.role !== "person" || writers.every((other) => share(other) <= share(writer));
}

/** Whether a server-side apply of the object's own export has claimed what the server had put there. */
export function isSentBack(difference: Difference, { entry }: Writer, live: KubeObject): boolean {
  const ownsAddress = claimOf(entry, { path: ["spec", "clusterIPs"], atomicFrom: Infinity }) !== undefined;
  return entry.operation === "Apply" && (ownsAddress || isImmutable(difference, live));
}

/** An update that holds the live spec sends the scheduler's choice back, which makes the deployer its owner. */
export function isHeldBinding({ change, path }: Difference, live: KubeObject): boolean {
  const held = live.metadata.annotations?.[MARKS.token]?.includes("adopted") === true;
  return held && change === "added" && isPod(live) && trailOf(path) === "spec.nodeName";
}

/** A Pod made from a copy of a running one names the node that the scheduler had chosen. */
export function isCopiedBinding(
  { path }: Difference,
  writer: Writer | undefined,
  live: KubeObject,
  facts: Facts,
): boolean {
  if (!isPod(live) || trailOf(path) !== "spec.nodeName") return false;
  if (writer === undefined) return true;
  const name = tokenVolumeOf(live, facts);
  const serverSet = [
    ["spec", "preemptionPolicy"],
    ["spec", "volumes", { index: 0, item: { name } }],
  ];
  return serverSet.some((place) => claimOf(writer.entry, { path: place, atomicFrom: Infinity }));
}
