import { DEFAULT, type Difference } from "../../drift/compare/compare";
import { isForeign } from "../../drift/field-managers";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { withOwnersOf } from "../../drift/repair/owners";
import { conditionalPatch, planRepair, type PatchOperation } from "../../drift/repair/plan";
import { isSamePlace } from "../../drift/same-place";
import { guardAnnotationsIn } from "../../drift/stored/resource";
import { isPod } from "../../kube/kinds";
import { isWithin } from "../../kube/locations";
import { withValueAt, type KubeObject, type ManagedFieldsEntry } from "../../kube/object";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";
import { withoutUndeclaredStructs } from "../provider/creation";
import { sharingIgnoredData } from "../provider/ignored-data";
import { asKept, isTakenOver, protectFromTakeover } from "../provider/takeover";
import { sortDifferences, without, type Sorted } from "./differences";
import { isAdmissions } from "./holding";
import type { Plan, Situation } from "./situation";

/**
 * The one write that comes before the provider's. It undoes the drift, and arranges the managedFields so that the
 * provider's apply removes nothing that must stay.
 */
export function patchBeforeUpdate(situation: Situation, plan: Plan, inPlace: readonly Judged[]): PatchOperation[] {
  const { program, verdict } = situation;
  if (program.partial) return [];

  const sorted = sortDifferences(situation);
  const deployed = [...changesToCarry(verdict, sorted, inPlace), ...sorted.overruled];
  const { patch, restored } = planRepair({ ...verdict, drift: sorted.undone }, deployed);
  // The fingerprint says that the program is deployed. Unless this patch makes that true, the provider's apply sets it.
  const isWholeUpdate = patch.length > 0 && !without(sorted.changes, deployed).some((change) => "is" in change);
  const object = isWholeUpdate ? withAnnotationsOf(plan, situation, restored) : restored;
  const managedFields = managedFieldsFor(object, situation, sorted, plan);
  return conditionalPatch(verdict.live, withValueAt(object, ["metadata", "managedFields"], managedFields));
}

/** The program's own changes that go in the same write as the repair, so that there is one rollout. */
function changesToCarry(verdict: Verdict, sorted: Sorted, inPlace: readonly Judged[]): Judged[] {
  const { undone, kept, overruled, changes } = sorted;
  // The provider's write to an atomic list would make a kept edit in it Pulumi's own, and no longer drift.
  const lists = editsInAtomicValues(kept).map(({ declaredAt, atomicFrom }) => declaredAt.slice(0, atomicFrom));
  const besideEdits = changes.filter(({ declaredAt }) => isWithin(declaredAt, lists));
  const atEdits = new Set<Difference>([...besideEdits, ...changesOverEdits(verdict)]);
  const carriesAll = undone.length + overruled.length + atEdits.size > 0 && !isPod(verdict.live);
  const isInPlace = (change: Judged): boolean => inPlace.some((other) => isSamePlace(change, other));
  const changed = new Set(changes);
  return [
    ...verdict.pending.filter((it) => isInPlace(it) || (carriesAll && it.certain) || atEdits.has(it)),
    ...verdict.drift.filter((it) => carriesAll && it.maybePending && changed.has(it)),
  ];
}

/** The object with the plan's annotations, in place of those that the guard wrote last. */
function withAnnotationsOf(plan: Plan, { program, stored }: Situation, object: KubeObject): KubeObject {
  const old = Object.keys(guardAnnotationsIn(stored.inputs, program.declared)).map((key) => [key, undefined] as const);
  return [...old, ...Object.entries(plan.annotations)].reduce<KubeObject>(
    (rest, [key, value]) => withValueAt(rest, ["metadata", "annotations", key], value),
    object,
  );
}

function managedFieldsFor(
  repaired: KubeObject,
  { program, stored, verdict: { live } }: Situation,
  { kept }: Sorted,
  { ignored = [] }: Plan,
): ManagedFieldsEntry[] | undefined {
  const { fieldManager, inputs } = stored;
  const entries = live.metadata.managedFields;
  if (!entries) return undefined;
  const staying = kept.filter(
    (it) => it.equivalence !== DEFAULT && !(it.is === "explained" && ["nothing", "bookkeeping"].includes(it.cause)),
  );
  const isClientSide = fieldManager === PULUMI_UPDATER;
  if (isClientSide) return protectFromTakeover(entries, staying);

  const declared = entries.map((entry) => withoutUndeclaredStructs(entry, live, [inputs, program.declared]));
  const guarded = protectFromTakeover(declared, staying);
  return fieldManager ? sharingIgnoredData(guarded, fieldManager, repaired, ignored) : guarded;
}

/**
 * Whoever changes an atomic list owns all of it. So after that write, the kept edits get their writers back.
 * @param patched the object as it is now
 */
export function patchToKeepOwners(situation: Situation, patched: KubeObject): PatchOperation[] {
  const edits = editsInAtomicValues(sortDifferences(situation).kept);
  const entries = patched.metadata.managedFields;
  return conditionalPatch(
    patched,
    withValueAt(patched, ["metadata", "managedFields"], entries && withOwnersOf(entries, edits, asKept)),
  );
}

/**
 * The program's changes at places that a person has edited. The provider takes such an edit over in one write, and
 * overwrites it in the next. If the update ended between the two, the edit would pass for Pulumi's own value.
 */
function changesOverEdits({ pending, managers }: Verdict): Judged[] {
  // In an object that is only imported so far, kubectl's fields are no edits.
  if (!managers.some(({ role }) => role === "deployer")) return [];
  return pending.filter(({ certain, owners }) => certain && owners.some(({ entry }) => isTakenOver(entry)));
}

/** Admission's items are no edits. If their list kept its foreign owner for them, the next apply would conflict. */
function editsInAtomicValues(kept: readonly Judged[]): Judged[] {
  return kept.filter(
    (it) => it.atomicFrom !== Infinity && !it.equivalence && !isAdmissions(it) && it.owners.some(isForeign),
  );
}
