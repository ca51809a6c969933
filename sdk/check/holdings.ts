import { unlessForbidden } from "../cluster/errors";
import type { Snapshot } from "../cluster/snapshot";
import { field, type KubeObject, type ObjectRef } from "../kube/object";
import { podsOf } from "../limits/pod-count";
import { scopesOf } from "../limits/quota-usage";

/** What decides whether a workload fits its namespace's ResourceQuotas. What may not be read is absent. */
export interface Holdings {
  quotas: KubeObject[];
  live?: KubeObject;
  /** The workload's own. */
  pods?: KubeObject[];
  /** Only for a DaemonSet. */
  nodes?: KubeObject[];
  /** The namespace's, only for a StatefulSet. */
  claims?: KubeObject[];
  /** What admission gives a Pod that names none. It is read only for a quota with that scope. */
  defaultPriorityClass?: string;
}

/**
 * Undefined where there is no quota, at the cost of one list.
 * @param expectsQuota whether one that the namespace does not have yet may be on its way
 */
export async function readHoldings(
  snapshot: Snapshot,
  workload: ObjectRef,
  expectsQuota: boolean,
): Promise<Holdings | undefined> {
  const { kind, namespace } = workload;
  const list = (apiVersion: string, listed: string) =>
    unlessForbidden(snapshot.list({ apiVersion, kind: listed }, namespace));
  const quotas = (await list("v1", "ResourceQuota")) ?? [];
  if (quotas.length === 0 && !expectsQuota) return undefined;

  const byPriority = quotas.flatMap(scopesOf).some((scope) => field(scope, "scopeName") === "PriorityClass");
  const [found, pods, nodes, claims, classes] = await Promise.all([
    unlessForbidden(snapshot.get(workload).then((live) => ({ live }))),
    list("v1", "Pod"),
    kind === "DaemonSet" ? list("v1", "Node") : undefined,
    kind === "StatefulSet" ? list("v1", "PersistentVolumeClaim") : undefined,
    byPriority ? list("scheduling.k8s.io/v1", "PriorityClass") : undefined,
  ]);
  return {
    quotas,
    live: found?.live,
    pods: found && (found.live ? pods && podsOf(found.live, pods) : []),
    nodes,
    claims,
    defaultPriorityClass: classes?.find((it) => it.globalDefault === true)?.metadata.name,
  };
}
