import { textAt } from "../../kube/object";
import { PULUMI_UPDATER, refOfId } from "../../kube/pulumi-provider";
import { readProps } from "../../pulumi/props";
import { currentRun } from "../../pulumi/run";
import { describeShown, sayOnce } from "../log";
import type { GuardAnnotations } from "../plan/annotations";
import type { RegistrationPlan } from "../plan/registration";
import type { GuardedResource } from "../resource";

/**
 * Brings the fingerprint up to date after a write to an object that was not read. Its annotations are under
 * `ignoreChanges`, so the old fingerprint would stay, and a later program could match it by mistake.
 */
export function withFingerprintUpdate(
  plan: RegistrationPlan,
  resource: GuardedResource,
  own: GuardAnnotations,
): RegistrationPlan {
  const afterWrite = currentRun().hooks.add("afterWrite", resource.urn, async ({ id, newOutputs }) => {
    const { fingerprintKey, fingerprint } = own;
    const written = textAt((await readProps(newOutputs ?? {})).values, "metadata", "annotations", fingerprintKey);
    if (written === undefined || written === fingerprint) return;
    const ref = refOfId(resource.object, id);
    try {
      const body = { metadata: { annotations: { [fingerprintKey]: fingerprint } } };
      await (await resource.cluster())?.patch(ref, { type: "merge", body, fieldManager: PULUMI_UPDATER });
    } catch {
      sayOnce(
        "warn",
        `${describeShown(ref, resource)}: its annotation ${fingerprintKey} could not be brought up to date. Remove it by hand.`,
      );
    }
  });
  return { ...plan, hooks: { ...plan.hooks, afterWrite } };
}
