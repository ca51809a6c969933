import type { Cluster } from "../../cluster/cluster";
import { messageOf } from "../../cluster/errors";
import { CONTROLLER_MANAGER } from "../../drift/known/controllers/kubernetes";
import { groupKind, type KubeObject } from "../../kube/object";
import { mayBeDeclared, takeInventory } from "../../undeclared/inventory";
import { nameObjects } from "./crd-removal";
import { creatorName } from "./hand-over";

/** What is in a namespace and is no loss to anyone. */
const DISPENSABLE: Record<string, (object: KubeObject) => boolean> = {
  "it is being deleted": ({ metadata }) => metadata.deletionTimestamp !== undefined,
  "it is the namespace's own account": (it) => groupKind(it) === "ServiceAccount" && it.metadata.name === "default",
  "the cluster keeps it for another object": (it) =>
    ["ConfigMap", "Endpoints", "EndpointSlice.discovery.k8s.io", "Pod", "ReplicaSet.apps"].includes(groupKind(it)) &&
    CONTROLLER_MANAGER.includes(creatorName(it) ?? "") &&
    !it.metadata.ownerReferences?.length,
  "it only elects a leader": (it) => groupKind(it) === "Lease.coordination.k8s.io",
};

/** The objects that are not these, nor dispensable, nor owned by such a one. */
export function othersAmong(objects: readonly KubeObject[], own: ReadonlySet<string | undefined>): KubeObject[] {
  const present = new Set<unknown>([...own, ...objects.map(({ metadata }) => metadata.uid)]);
  // Its owner is named in its place, if that is someone else's.
  const hasOwner = ({ metadata }: KubeObject) => metadata.ownerReferences?.some(({ uid }) => present.has(uid));
  return objects.filter(
    (it) => !own.has(it.metadata.uid) && !hasOwner(it) && !Object.values(DISPENSABLE).some((is) => is(it)),
  );
}

/**
 * What deleting a namespace would take from others, as the end of a sentence. What cannot be listed is never "nothing".
 * @param own the UIDs of the objects that go in any case
 */
export async function lossIn(
  cluster: Cluster,
  namespace: string,
  own: ReadonlySet<string | undefined>,
): Promise<string | undefined> {
  try {
    const kinds = await cluster.servedKinds();
    const namespaced = kinds.kinds.filter((kind) => kind.namespaced && mayBeDeclared(kind));
    const { objects, unlisted, failures } = await takeInventory({
      cluster,
      namespaces: [namespace],
      kinds: namespaced,
    });
    const others = othersAmong(objects, own);
    if (others.length > 0) return `it holds ${nameObjects(others)}`;
    const unread = [
      ...unlisted,
      ...failures.map(({ kind }) => groupKind(kind)),
      ...(kinds.unread ? [kinds.unread] : []),
    ];
    return unread.length > 0 ? `not all of it could be listed: ${unread.slice(0, 3).join(", ")}` : undefined;
  } catch (error) {
    return `it could not be listed: ${messageOf(error)}`;
  }
}
