import { settingsFor } from "../check/advice";
import { UNRECORDED } from "../drift/field-managers";
import type { Judged } from "../drift/judge/verdict";
import type { ReleaseId } from "../kube/helm";
import { describeRef, type ObjectRef } from "../kube/object";
import { escapeText } from "../report/escape";
import type { CheckedLiveObject } from "./resource";

export const WARN_MODE_HINT = "To go on without a repair, set PLUMBLINE_MODE=warn.";

export function driftInFailMode(ref: ObjectRef): string {
  return `${describeRef(ref)} has drifted, and the mode is "fail". To repair it, set PLUMBLINE_MODE=repair. ${WARN_MODE_HINT}`;
}

export function mayBeController(
  drift: readonly Judged<"drift">[],
  { result: ref, redactor }: CheckedLiveObject,
): string {
  const { writers, ignore, repair } = settingsFor(drift, ref, redactor);
  const who = writers
    .map((name) => (name === UNRECORDED ? "a writer that is not on record" : JSON.stringify(name)))
    .join(" and ");
  return [
    `${describeRef(ref)} was changed by ${who}, which may be a controller. Add one of these to guard() or plumbline.yaml.`,
    "To leave the change alone:",
    `  ${ignore}`,
    "To repair it:",
    `  ${repair}`,
  ].join("\n");
}

/** Neither keeping the controller's value nor deploying the program's is safe. */
export function controllerOrProgram(
  drift: readonly Judged<"drift">[],
  { result: ref, redactor }: CheckedLiveObject,
): string {
  const paths = drift.map((judged) => redactor.path(judged)).join(", ");
  return (
    `${describeRef(ref)}: a controller has changed ${paths}, and a refresh has overwritten what the program last said ` +
    `there, so that may have changed too. To deploy the program's value, add ${settingsFor(drift, ref, redactor).repair}. ` +
    "To keep the controller's, use ignoreChanges."
  );
}

export function keptUnsure(ref: ObjectRef, path: string): string {
  return (
    `${describeRef(ref)}: ${path} keeps a controller's value. A refresh has overwritten what the program last said there, ` +
    "so a change to it is not deployed. If the controller is to have it, use ignoreChanges. If not, replace the resource."
  );
}

export function replacementUndoesController(
  spared: readonly Judged<"drift">[],
  { result: ref, redactor }: CheckedLiveObject,
): string {
  const { repair, ignore } = settingsFor(spared, ref, redactor);
  return (
    `${describeRef(ref)} must be replaced to repair it, which would also undo a controller's changes. ` +
    `To allow that, add ${repair} or ${ignore}. ${WARN_MODE_HINT}`
  );
}

export function replacementNotAllowed(ref: ObjectRef, loss: string | undefined): string {
  return (
    `${describeRef(ref)} has drifted where the server allows no update. Only deleting and creating it again repairs that. ` +
    (loss ? `${loss} To keep that, declare the live value or ignore it. ` : "") +
    `To allow the replacement, add allowReplace: [${JSON.stringify(ref.kind)}] to guard() or plumbline.yaml. ${WARN_MODE_HINT}`
  );
}

export function replacedToRepair(ref: ObjectRef, loss: string | undefined): string {
  return `${describeRef(ref)} is replaced to repair it.${loss ? ` ${loss}` : ""}`;
}

export function replacementOfProtected(ref: ObjectRef): string {
  return `${describeRef(ref)} must be replaced to repair it, but its Release is protected. ${WARN_MODE_HINT}`;
}

export function replacementRejected(ref: ObjectRef, rejection: string): string {
  return `${describeRef(ref)} must be replaced to repair it, but is left as it is, since the server would refuse the new one: ${rejection}. ${WARN_MODE_HINT}`;
}

export function editsGoWithOld(ref: ObjectRef): string {
  return `${describeRef(ref)} is replaced for a change to the program, and its edits go with the old one.`;
}

export function sparedChangesGoWithOld(ref: ObjectRef): string {
  return `${describeRef(ref)} is replaced, so the changes that were to stay go with the old one.`;
}

export function newPodRefusedNow(ref: ObjectRef, rejection: string): string {
  return `${describeRef(ref)} is replaced for a change to the program, but as things stand the server would refuse the new one: ${rejection}`;
}

export function newPodRefused(ref: ObjectRef, rejection: string): string {
  return (
    `${describeRef(ref)} is left as it is, since the server would refuse its replacement: ${rejection}. ` +
    "If the program creates what it lacks, add that to its dependsOn. To replace it anyway, set PLUMBLINE_MODE=warn."
  );
}

export function deleted(ref: ObjectRef): string {
  return `${describeRef(ref)} was deleted outside Pulumi.`;
}

export function deletedInFailMode(ref: ObjectRef): string {
  return `${deleted(ref)} The mode is "fail". To create it again, set PLUMBLINE_MODE=repair.`;
}

/** @param command what creates it anyway */
export function deletedWithItsData(ref: ObjectRef, command: string): string {
  return (
    `${deleted(ref)} A new one would not have its data, so it is not created again unasked. ` +
    `Restore it, or create an empty one with: ${command}. ${WARN_MODE_HINT}`
  );
}

export function otherCluster(ref: ObjectRef, server: string): string {
  return (
    `${describeRef(ref)} is not at ${server} with the UID that the stack stored, and nor is any other of its objects. ` +
    "That may be another cluster than the stack's, so Plumbline writes nothing there. Check the kubeconfig and its " +
    "context, or give the provider its own. If the objects were deleted or made anew, run: pulumi up --refresh"
  );
}

export function overruledUnsure(ref: ObjectRef, path: string): string {
  return (
    `${describeRef(ref)}: ${path} gets the program's value, in place of an edit that would have stayed. A refresh ` +
    "has overwritten what the program last said there, so it may have changed. To keep the edit, use ignoreChanges."
  );
}

export function goneInThisRun(ref: ObjectRef): string {
  return `${describeRef(ref)} is gone. This run may have deleted it along with an object that it replaces. If not, the next one reports it.`;
}

export function repairCommand({ namespace, name }: ReleaseId): string {
  return `plumbline repair --release ${name} -n ${namespace}`;
}

export function upgradeResets(ref: ObjectRef, paths: readonly string[]): string {
  return `${describeRef(ref)}: the upgrade of its release resets ${escapeText(paths.join(", "))}, since Helm keeps no edit of a declared field.`;
}
