import { DEFAULT } from "../../drift/compare/compare";
import { isForeign } from "../../drift/field-managers";
import { isSamePlace } from "../../drift/history";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { withOwnersOf } from "../../drift/repair/owners";
import { conditionalPatch, planRepair, type PatchOperation } from "../../drift/repair/plan";
import { guardAnnotationsIn } from "../../drift/stored/resource";
import { isPod } from "../../kube/kinds";
import { withValueAt, type KubeObject } from "../../kube/object";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";
import { withoutUndeclaredStructs } from "../provider/creation";
import { isWithin } from "../provider/ignore-changes";
import { sharingIgnoredData } from "../provider/ignored-data";
import { asKept, isTakenOver, protectFromTakeover } from "../provider/takeover";
import { sortDifferences, without } from "./differences";
import { isAdmissions } from "./holding";
import type { Plan, Situation } from "./situation";

/**
 * The one write that comes before the provider's. It undoes the drift, and arranges the managedFields so that the
 * provider's apply removes nothing that must stay.
 */
export function patchBeforeUpdate(situation: Situation, plan: Plan, inPlace: readonly Judged[]): PatchOperation[] {
  const { program, stored, verdict } = situation;
  const { live, pending, drift } = verdict;
  if (program.partial) return [];
  const { undone, kept, overruled, changes } = sortDifferences(situation);
  // The program's own changes go in the same write, so that there is one rollout.
  // The provider's write to an atomic list would make a kept edit in it Pulumi's own, and no longer drift.
  const lists = editsInAtomicValues(kept).map(({ declaredAt, atomicFrom }) => declaredAt.slice(0, atomicFrom));
  const besideEdits = changes.filter(({ declaredAt }) => isWithin(declaredAt, lists));
  const atEdits = [...besideEdits, ...changesOverEdits(verdict)];
  const repairs = undone.length + overruled.length + atEdits.length > 0 && !isPod(live);
  const [isAtEdit, isChange] = [new Set<unknown>(atEdits), new Set(changes)];
  const deployed = [
    ...pending.filter(
      (it) => inPlace.some((other) => isSamePlace(it, other)) || (repairs && it.certain) || isAtEdit.has(it),
    ),
    ...drift.filter((it) => repairs && it.maybePending && isChange.has(it)),
  ];
  const repair = planRepair({ ...verdict, drift: undone }, [...deployed, ...overruled]);

  // The fingerprint says that the program is deployed. Unless this patch makes that true, the provider's apply sets it.
  const remaining = without(changes, [...deployed, ...overruled]).filter((change) => "is" in change);
  const dropped = Object.keys(guardAnnotationsIn(stored.inputs, program.declared)).map(
    (key) => [key, undefined] as const,
  );
  const annotations =
    repair.patch.length > 0 && remaining.length === 0 ? [...dropped, ...Object.entries(plan.annotations)] : [];
  const annotated = annotations.reduce<KubeObject>(
    (rest, [key, value]) => withValueAt(rest, ["metadata", "annotations", key], value),
    repair.restored,
  );

  const staying = kept.filter(
    (it) => it.equivalence !== DEFAULT && !(it.is === "explained" && ["nothing", "bookkeeping"].includes(it.cause)),
  );
  // In client-side mode nothing is taken over.
  const applies = stored.fieldManager !== PULUMI_UPDATER;
  const entries = live.metadata.managedFields?.map((entry) =>
    applies ? withoutUndeclaredStructs(entry, live, [stored.inputs, program.declared]) : entry,
  );
  const guarded = entries && protectFromTakeover(entries, staying);
  const shared =
    guarded && applies && stored.fieldManager
      ? sharingIgnoredData(guarded, stored.fieldManager, annotated, plan.ignored ?? [])
      : guarded;
  return conditionalPatch(live, withValueAt(annotated, ["metadata", "managedFields"], shared));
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
