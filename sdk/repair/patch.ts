import type { Cluster } from "../cluster/cluster";
import { isOvertaken } from "../cluster/errors";
import type { Verdict } from "../drift/judge/verdict";
import { INTERIM_MANAGER, keepControllersPatch, returnOwnersPatch, writesBesideEdit } from "../drift/repair/owners";
import { handBackPatch, type PatchOperation, type RepairPlan } from "../drift/repair/plan";
import { refOf, type KubeObject } from "../kube/object";

const ATTEMPTS = 5;

/** Undoes the drift in one write. */
export function patchObject(cluster: Cluster, verdict: Verdict, plan: RepairPlan): Promise<KubeObject> {
  const fieldManager = writesBesideEdit(verdict, plan) ? INTERIM_MANAGER : plan.fieldManager;
  return cluster.patch(refOf(verdict.live), { type: "json", body: plan.patch, fieldManager });
}

/** After that write, gives the repaired fields back to the deployer, and what stays to those who wrote it. */
export async function settleOwners(
  cluster: Cluster,
  verdict: Verdict,
  plan: RepairPlan,
  patched: KubeObject,
): Promise<KubeObject> {
  const { fieldManager } = plan;
  const returned = await patchOwnership(cluster, patched, fieldManager, (it) => returnOwnersPatch(verdict, plan, it));
  const handedBack = await patchOwnership(cluster, returned, fieldManager, (it) => handBackPatch(verdict, plan, it));
  return patchOwnership(cluster, handedBack, fieldManager, (it) => keepControllersPatch(verdict, it));
}

/** The write to managedFields that follows a repair. A controller often writes the status at once, which makes it conflict. */
export async function patchOwnership(
  cluster: Cluster,
  repaired: KubeObject,
  fieldManager: string,
  patchFor: (current: KubeObject) => PatchOperation[],
): Promise<KubeObject> {
  const ref = refOf(repaired);
  let current: KubeObject | undefined = repaired;
  for (let attempt = 1; current && current.metadata.uid === repaired.metadata.uid; attempt++) {
    try {
      const body = patchFor(current);
      return body.length > 0 ? await cluster.patch(ref, { type: "json", body, fieldManager }) : current;
    } catch (error) {
      if (!isOvertaken(error) || attempt === ATTEMPTS) throw error;
      current = await cluster.get(ref);
    }
  }
  return repaired;
}
