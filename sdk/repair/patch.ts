import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { Verdict } from "../drift/judge/verdict";
import { handBackPatch, type RepairPlan } from "../drift/repair/plan";
import { refOf, type KubeObject } from "../kube/object";

/** How the server words a refusal that only a new object can get round. A CRD's own rules choose their words. */
const IMMUTABLE = /immutable|(may|can|must) ?not (be )?(chang|updat|modif)|updates to .* are forbidden/i;
const HAND_BACK_ATTEMPTS = 5;

/** Tries the patch in a dry run. False if it would change what cannot be changed; any other refusal is thrown. */
export async function patchAcceptable(cluster: Cluster, { live }: Verdict, plan: RepairPlan): Promise<boolean> {
  try {
    await cluster.patch(refOf(live), { type: "json", body: plan.patch, fieldManager: plan.fieldManager, dryRun: true });
  } catch (error) {
    if (hasStatus(error, 422) && IMMUTABLE.test(error.message)) return false;
    // The real write deals with a conflict, and does not need a webhook that can do dry runs.
    if (!hasStatus(error, 409) && !/does not support dry run/.test(String(error))) throw error;
  }
  return true;
}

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
