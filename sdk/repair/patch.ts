import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { Verdict } from "../drift/judge/verdict";
import { handBackPatch, type RepairPlan } from "../drift/repair/plan";
import { refOf, type KubeObject } from "../kube/object";
const HAND_BACK_ATTEMPTS = 5;

/** Undoes the drift in one write, and then gives the fields back to the deployer. */
export async function patchObject(cluster: Cluster, verdict: Verdict, plan: RepairPlan): Promise<void> {
  const ref = refOf(verdict.live);
  const send = (body: unknown) => cluster.patch(ref, { type: "json", body, fieldManager: plan.fieldManager });
  let current: KubeObject | undefined = await send(plan.patch);
  // A controller often writes the status at once, which makes the second write conflict.
  for (let attempt = 1; current && current.metadata.uid === verdict.live.metadata.uid; attempt++) {
    try {
      const handBack = handBackPatch(verdict, plan, current);
      if (handBack.length > 0) await send(handBack);
      return;
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === HAND_BACK_ATTEMPTS) throw error;
      current = await cluster.get(ref);
    }
  }
}
