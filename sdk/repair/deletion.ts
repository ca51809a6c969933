import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../cluster/cluster";
import { podSpecLocation, TEMPLATE_POD_SPEC } from "../kube/kinds";
import { refOf, valueAt, type KubeObject } from "../kube/object";

const POLL_MS = 250;

/**
 * Resolves to whether the object went away in time.
 * @param seconds how long its finalizers may take, after the grace period
 */
export async function awaitDeletion(cluster: Cluster, old: KubeObject, seconds: number): Promise<boolean> {
  // A workload that is deleted in the foreground stays for as long as its Pods do.
  const grace = valueAt(old, [...(podSpecLocation(old) ?? TEMPLATE_POD_SPEC), "terminationGracePeriodSeconds"]);
  const deadline = performance.now() + 1000 * (seconds + (typeof grace === "number" ? grace : 0));
  while ((await cluster.get(refOf(old)))?.metadata.uid === old.metadata.uid) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
