import { PULUMI_UPDATER } from "../../drift/field-managers";
import { mayReplace } from "../../drift/repair/plan";
import { describeRef, textAt } from "../../kube/object";
import { afterWrite, refOfId } from "../../pulumi/hooks";
import { readProps } from "../../pulumi/props";
import { sayOnce } from "../log";
import type { GuardedResource } from "../resource";
import { currentSettings } from "../run";
import type { GuardAnnotations } from "./annotations";
import type { RegistrationPlan } from "./registration";

/** The step for an object that was not read: it plans nothing of its own, and marks only a new object. */
export function planWithoutRead(resource: GuardedResource, own: GuardAnnotations): RegistrationPlan {
  // Holding the fingerprint through a real change would leave one that a later program could match by mistake.
  const hook = afterWrite(resource.urn, async ({ id, newOutputs }) => {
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
        `${describeRef(ref)}: its annotation ${fingerprintKey} could not be brought up to date. Remove it by hand.`,
      );
    }
  });
  const deleteBeforeReplace = mayHaveInterruptedReplacement(resource, own);
  return { annotations: own.onEveryWrite, ignoredAnnotations: own.keys, deleteBeforeReplace, hooks: { afterWrite: hook } };
}

/**
 * Whether the stack may hold a replacement that the guard began, and that ended between the deletion and the create.
 * Unless it is told to delete first, the engine finishes that by creating the object and then deleting its name.
 */
export function mayHaveInterruptedReplacement({ object, partial }: GuardedResource, { autoNamed }: GuardAnnotations): boolean {
  return !partial && !autoNamed && mayReplace(object, currentSettings().allowReplace);
}
