import { PULUMI_UPDATER } from "../../drift/field-managers";
import { mayReplace } from "../../drift/repair/plan";
import { describeRef, textAt } from "../../kube/object";
import { afterWrite, refOfId } from "../../pulumi/hooks";
import { readProps } from "../../pulumi/props";
import { sayOnce } from "../log";
import type { Subject } from "../resource";
import { currentSettings } from "../run";
import type { Marking } from "./annotations";
import type { Step } from "./registration";

/** The step for an object that was not read: it plans nothing of its own, and marks only a new object. */
export function unreadStep(subject: Subject, marking: Marking): Step {
  // Holding the fingerprint through a real change would leave one that a later program could match by mistake.
  const hook = afterWrite(subject.urn, async ({ id, newOutputs }) => {
    const { fingerprintKey, fingerprint } = marking;
    const written = textAt((await readProps(newOutputs ?? {})).values, "metadata", "annotations", fingerprintKey);
    if (written === undefined || written === fingerprint) return;
    const ref = refOfId(subject.object, id);
    try {
      const body = { metadata: { annotations: { [fingerprintKey]: fingerprint } } };
      await (await subject.cluster())?.patch(ref, { type: "merge", body, fieldManager: PULUMI_UPDATER });
    } catch {
      sayOnce(
        "warn",
        `${describeRef(ref)}: its annotation ${fingerprintKey} could not be brought up to date. Remove it by hand.`,
      );
    }
  });
  const deleteBeforeReplace = mayAwaitSuccessor(subject, marking);
  return { marks: marking.stamp, heldMarks: marking.keys, deleteBeforeReplace, hooks: { afterWrite: hook } };
}

/**
 * Whether the stack may hold a replacement that the guard began, and that ended between the deletion and the create.
 * Unless it is told to delete first, the engine finishes that by creating the object and then deleting its name.
 */
export function mayAwaitSuccessor({ object, partial }: Subject, { autoNamed }: Marking): boolean {
  return !partial && !autoNamed && mayReplace(object, currentSettings().allowReplace);
}
