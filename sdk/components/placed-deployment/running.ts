import type { Cluster } from "../../cluster/cluster";
import { textAt, valueAt, type KubeObject } from "../../kube/object";
import { InputError, Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";

/** On each cluster's Deployment: the share that it was given, and the cluster's name at the time. */
export const PLACED_REPLICAS = "plumbline/placed-replicas";
export const PLACED_IN = "plumbline/placed-in";

/** What a cluster has of the workload now. */
export interface Running {
  replicas: number;
  /** Absent for a Deployment that no `PlacedDeployment` made. */
  placedIn?: string;
}

/**
 * The recorded share counts before `spec.replicas`. Otherwise a `kubectl scale` in one cluster would take replicas
 * from the others instead of being reported as drift, and an autoscaler would change the plan at every run.
 */
export function runningOf(live: KubeObject | undefined): Running | undefined {
  if (live === undefined || live.metadata.deletionTimestamp !== undefined) return undefined;
  const recorded = textAt(live, "metadata", "annotations", PLACED_REPLICAS) ?? "";
  const replicas = /^\d{1,9}$/.test(recorded) ? Number(recorded) : Number(valueAt(live, ["spec", "replicas"]) ?? 1);
  return { replicas, placedIn: textAt(live, "metadata", "annotations", PLACED_IN) };
}

/** Reads the workload in each cluster that is known. A cluster that cannot be read is an error, never "none". */
export async function readRunning(
  subject: string,
  { name, namespace }: { name: string; namespace?: string },
  clusters: (readonly [string, Cluster | undefined])[],
): Promise<Map<string, Running>> {
  const found = new Map<string, Running>();
  await Promise.all(
    clusters.map(async ([clusterName, cluster]) => {
      const ref = {
        apiVersion: "apps/v1",
        kind: "Deployment",
        name,
        namespace: namespace ?? cluster?.defaultNamespace,
      };
      const live = await cluster?.get(ref).catch((error: unknown) => {
        const message = `cannot read what runs in cluster "${clusterName}": ${(error as Error).message}`;
        throw new InputError(subject, [{ path: "", message }]);
      });
      const running = runningOf(live);
      if (running) found.set(clusterName, running);
    }),
  );
  return found;
}

/**
 * A child is known by its cluster's name. When a name passes from one cluster to another, the first cluster's Deployment
 * is taken over by one child, and then deleted as the old version of another.
 */
export function refuseReusedNames(subject: string, running: Map<string, Running>, clusters: object): void {
  const problems = new Problems(subject);
  for (const [name, { placedIn: former = name }] of running) {
    // A Deployment that was copied by hand has the annotation too, but then the original is still there.
    if (!Object.hasOwn(clusters, former) || running.get(former)?.placedIn === former || former === name) continue;
    problems.add(
      childPath("clusters", name),
      `runs the Deployment that was placed in "${former}", which now names another cluster, so the update would ` +
        `delete it. Rename this cluster in one pulumi up, and give "${former}" to the other in the next.`,
    );
  }
  problems.throwIfAny();
}
