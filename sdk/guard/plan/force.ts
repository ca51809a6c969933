import { isInDeclaredAtomicValue } from "../../drift/compare/compare";
import { isForeign, type FieldManager } from "../../drift/field-managers";
import { isLostPatch } from "../../drift/judge/rules/release";
import type { Judged } from "../../drift/judge/verdict";
import { PATCH_FORCE } from "../../kube/pulumi-provider";
import { notice, ownersOfAnnotation, type Annotations } from "./annotations";
import { isEdit, type Sorted } from "./differences";
import type { Situation } from "./situation";

interface Write {
  situation: Situation;
  sorted: Sorted;
  annotations: Annotations;
  /** Who owns the places that the program changes. */
  owners: FieldManager[];
}

/** Why the provider's apply would conflict with another field manager. */
const CONFLICTS: [name: string, applies: (write: Write) => boolean][] = [
  ["it undoes an edit", ({ sorted }) => sorted.undone.length + sorted.overruled.length > 0],
  ["it applies a Patch that Helm has overwritten", ({ situation }) => situation.verdict.pending.some(isLostPatch)],
  [
    "it changes what a person or a subresource wrote",
    ({ owners }) => owners.some(({ role, entry }) => role === "person" || entry.subresource),
  ],
  [
    "the program has certainly changed what another writer owns",
    ({ owners, situation: { program, verdict } }) =>
      owners.some(isForeign) && !program.partial && verdict.pending.every(({ certain }) => certain),
  ],
  [
    "it sends a value that another writer has respelled",
    ({ owners, sorted, situation }) =>
      !owners.some(isForeign) && sorted.kept.some((it) => isRespelledByOthers(it, situation)),
  ],
  [
    "another writer owns one of the guard's annotations",
    ({ annotations, situation }) =>
      Object.keys(annotations).some((key) => ownersOfAnnotation(situation, key).some(isForeign)),
  ],
];

/**
 * `pulumi.com/patchForce`, without which a preview's dry run fails on conflicts that the hook clears only in the update.
 * It is never used against another Pulumi resource's manager.
 */
export function force(situation: Situation, sorted: Sorted, annotations: Annotations): Annotations {
  const owners = situation.verdict.pending.flatMap((pending) => pending.owners);
  const conflicts = () => CONFLICTS.some(([, applies]) => applies({ situation, sorted, annotations, owners }));
  if (owners.some(({ role }) => role === "peer") || !conflicts()) return {};

  // Only beside one of the guard's annotations can the next run tell this one from one that the program has dropped.
  const isAlone = Object.keys(annotations).length === 0;
  return {
    ...(isAlone && notice(situation, "The program takes fields over from another writer.")),
    [PATCH_FORCE]: "true",
  };
}

/** An operator that writes `5m` back as `5m0s` owns the field, so an apply of the same value conflicts with it. */
function isRespelledByOthers(judged: Judged, { verdict }: Situation): boolean {
  const isApplied = judged.change !== "added" || isInDeclaredAtomicValue(judged, verdict.declared);
  const { equivalence, owners } = judged;
  const meansTheSame =
    equivalence !== undefined || (judged.is === "explained" && judged.change === "reordered" && !isEdit(judged));
  return meansTheSame && isApplied && owners.length > 0 && owners.every(isForeign);
}
