import { UNRECORDED } from "../drift/field-managers";
import { leavesNoManager } from "../drift/judge/attribution";
import type { Judged, Verdict } from "../drift/judge/verdict";
import type { Settings } from "../drift/settings";
import { matchesAnyGlob } from "../kube/glob";
import { groupKind, type ObjectRef } from "../kube/object";
import { deletedInFailMode, deletedWithItsData, driftInFailMode, mayBeController } from "./messages";
import type { CheckedLiveObject, RunSettings } from "./resource";

/** Why the run must stop before this object is written, if it must. */
export function reasonToStop(
  drift: readonly Judged<"drift">[],
  found: CheckedLiveObject,
  settings: RunSettings,
): string | undefined {
  const { mode, strict } = settings;
  if (mode === "fail" && drift.some(({ spared }) => strict || spared !== "common work"))
    return driftInFailMode(found.result);
  const toUndo = mode === "repair" ? drift.filter(({ unrepairable }) => !unrepairable) : [];
  const contested = toUndo.filter((judged) => isContested(judged, found.verdict, settings));
  return contested.length > 0 ? mayBeController(contested, found) : undefined;
}

/**
 * Why a deleted object is not created again, if it is not.
 * @param command what creates it anyway
 */
export function reasonToLeaveDeleted(
  ref: ObjectRef,
  { mode }: RunSettings,
  command = "pulumi up --refresh",
): string | undefined {
  if (mode === "fail") return deletedInFailMode(ref);
  const hasData = ["PersistentVolumeClaim", "PersistentVolume"].includes(groupKind(ref));
  return hasData ? deletedWithItsData(ref, command) : undefined;
}

/** A change that may be a controller's, which would only make it again. */
function isContested(judged: Judged<"drift">, { managers }: Verdict, { repairWriters = [] }: Settings): boolean {
  const { manager } = judged;
  // A removal, a move or a scale to zero never has a field manager, and any update by Pulumi would undo it.
  if (manager ? manager.role === "person" : leavesNoManager(judged)) return false;
  // The server keeps no managedFields for an object that was declared with only a name, as a Namespace often is.
  if (managers.length === 0 && judged.path[1] === "labels") return false;
  return !matchesAnyGlob([repairWriters].flat(), manager?.name ?? UNRECORDED);
}
