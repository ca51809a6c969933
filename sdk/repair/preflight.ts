import type { Cluster } from "../cluster/cluster";
import { hasStatus, isOvertaken } from "../cluster/errors";
import type { RepairPlan } from "../drift/repair/plan";
import { describeRef, refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { hasUnknowns } from "../kube/unknown";

/** How a validator words a refusal that only a new object can get round. A CRD's rules choose their own words. */
const INVALID_CHANGE = /immutable|(may|can|must) ?not (be )?(chang|updat|modif)|updates to .* are forbidden/i;
/** Fewer for a webhook or a policy, whose "cannot be modified" may be a freeze that no deletion should get round. */
const DENIED_CHANGE = /(?<!(must|should) be )immutable|may not change|cannot be (changed|updated)/i;
/** A ValidatingAdmissionPolicy denies with 422, as a validator does. */
const DENIAL = /denied (the )?request/;
const TEMPORARY = /\b(until|during|freeze|frozen|maintenance window)\b/i;
/** The name of an object, a webhook or a policy, in which such a word says nothing. */
const QUOTED_NAME = /"[\w.:/-]*"|'[\w.:/-]*'/g;

/** Whether the server refused an update because a field is immutable. */
export function isImmutableRefusal(error: unknown, ref: ObjectRef): boolean {
  if (!hasStatus(error, 400, 403, 422)) return false;
  const words = error.message.replace(describeRef(ref), "").replace(QUOTED_NAME, "");
  const isInvalid = error.status === 422 && !DENIAL.test(words);
  return isInvalid ? INVALID_CHANGE.test(words) : DENIED_CHANGE.test(words) && !TEMPORARY.test(words);
}

/**
 * Whether a repair needs a new object. A table knows the built-in kinds, and a dry run of the patch tells for the rest.
 * @throws any other refusal of the patch
 */
export async function needsReplacement(cluster: Cluster, live: KubeObject, plan: RepairPlan): Promise<boolean> {
  if (plan.needsReplacement) return true;
  if (plan.patch.length === 0 || hasUnknowns(plan.restored)) return false;
  try {
    await tryPatch(cluster, live, plan);
    return false;
  } catch (error) {
    if (isImmutableRefusal(error, refOf(live))) return true;
    throw error;
  }
}

/** What the server would make of a repair, if a dry run can tell. */
export async function tryPatch(cluster: Cluster, live: KubeObject, plan: RepairPlan): Promise<KubeObject | undefined> {
  const { patch: body, fieldManager } = plan;
  try {
    return await cluster.patch(refOf(live), { type: "json", body, fieldManager, dryRun: true });
  } catch (error) {
    // The real write deals with a conflict, and does not need a webhook that can do dry runs.
    if (isOvertaken(error) || /does not support dry run/.test(String(error))) return undefined;
    throw error;
  }
}
