import { ClusterError, MANY_NAMESPACES, type Cluster, type ListQuery, type ServedKind } from "../cluster/cluster";
import { isNotAllowed } from "../cluster/errors";
import { groupKind, type KindRef, type KubeObject } from "../kube/object";

/** Which objects of one cluster to look at. */
export interface Scope {
  cluster: Cluster;
  /** @default the whole cluster */
  namespaces?: readonly string[];
  /** Without `namespaces`, where to look for a kind that may not be listed across the cluster. */
  fallback?: readonly string[];
  /** @default every kind that can be listed and created, but for Events */
  kinds?: readonly KindRef[];
  labelSelector?: string;
}

export interface Inventory {
  /** Each with its metadata alone. All cluster-scoped objects are here, whatever the namespaces. */
  objects: KubeObject[];
  /** The kinds that may not be listed in some or all of the scope, and the API versions that are down. */
  unlisted: string[];
  /** The kinds whose list failed for another reason. */
  failures: { kind: KindRef; error: ClusterError }[];
}

export async function takeInventory(scope: Scope): Promise<Inventory> {
  const { kinds, unread } = await scope.cluster.servedKinds();
  const wanted = scope.kinds?.map(groupKind);
  const listed = kinds.filter((kind) => (wanted ? wanted.includes(groupKind(kind)) : mayBeDeclared(kind)));
  const inventory: Inventory = { objects: [], unlisted: unread && !wanted ? [unread] : [], failures: [] };
  const lists = await Promise.all(listed.map(async (kind) => ({ kind, answers: await listKind(kind, scope) })));
  const seen = new Set<unknown>();
  for (const { kind, answers } of lists) {
    const errors = answers.filter((answer) => answer instanceof ClusterError);
    const error = errors.find((it) => !isNotAllowed(it));
    if (error) inventory.failures.push({ kind, error });
    else if (errors.length > 0) inventory.unlisted.push(groupKind(kind));
    for (const object of answers.flatMap((answer) => (answer instanceof ClusterError ? [] : answer))) {
      // An aggregated API may serve another's objects again, as OpenShift's Projects are its Namespaces.
      if (!seen.has(object.metadata.uid ?? object)) inventory.objects.push(object);
      seen.add(object.metadata.uid ?? object);
    }
  }
  inventory.unlisted.sort();
  return inventory;
}

/** Nobody declares an Event, and they outnumber all else. */
export function mayBeDeclared(kind: ServedKind): boolean {
  return kind.canCreate && !["Event", "Event.events.k8s.io"].includes(groupKind(kind));
}

async function listKind(served: ServedKind, scope: Scope): Promise<(KubeObject[] | ClusterError)[]> {
  const { cluster, namespaces, labelSelector } = scope;
  const query: ListQuery = { apiVersion: served.apiVersion, kind: served.kind, labelSelector };
  const list = (namespace?: string) =>
    cluster.list({ ...query, namespace }, "metadata").catch((error: unknown) => {
      if (error instanceof ClusterError) return error;
      throw error;
    });
  if (!served.namespaced) return [await list()];
  if (namespaces === undefined) {
    const all = await list();
    return [all, ...(isNotAllowed(all) ? await Promise.all((scope.fallback ?? []).map(list)) : [])];
  }
  const everywhere = namespaces.length >= MANY_NAMESPACES ? await list() : undefined;
  if (everywhere === undefined || isNotAllowed(everywhere)) return Promise.all(namespaces.map(list));
  if (everywhere instanceof ClusterError) return [everywhere];
  const wanted = new Set<string | undefined>(namespaces);
  return [everywhere.filter(({ metadata }) => wanted.has(metadata.namespace))];
}
