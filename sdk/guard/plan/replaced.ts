import type { Difference } from "../../drift/compare/compare";
import { certainDrift } from "../../drift/judge/verdict";
import { isImageChange, isImmutable } from "../../drift/known/immutable";
import { isPod } from "../../kube/kinds";
import { formatLocation } from "../../kube/path";
import { anchorOf } from "../provider/ignore-changes";
import { nextFingerprint, undoes, written } from "./annotations";
import { changingForSure, type Sorted } from "./differences";
import { force } from "./force";
import { isReplacedAt } from "./holding";
import { patternsMetBy } from "./replace-on-changes";
import type { DryRunAnswers, Plan, Situation } from "./situation";

/** Whether the program's changes, or its unknown values, make Pulumi replace the object. */
export function isReplacedByProgram(situation: Situation, sorted: Sorted): boolean {
  const { program } = situation;
  if (patternsMetBy(program, changingForSure(situation, sorted)).length > 0) return true;
  const places = isPod(program.declared) ? sorted.unknowns : sorted.changing;
  return places.some((place) => isReplacedAt(situation, place)) || fixedInPod(situation, sorted).length > 0;
}

/** The provider's list of a Pod's immutable fields has gaps, such as `envFrom`, for which it plans an update that fails. */
function fixedInPod({ program, verdict }: Situation, { changes }: Sorted): Difference[] {
  if (!isPod(program.declared) || program.partial) return [];
  return changes.filter((change) => isImageChange(change) || isImmutable(change, verdict.live));
}

/**
 * The new object starts from the program alone. Nothing is ignored, since the engine would carry the stored value of
 * an ignored field into it.
 */
export function planReplaced(situation: Situation, sorted: Sorted, { needsNewObject }: DryRunAnswers): Plan {
  const { program, verdict } = situation;
  const edits = situation.object === "there" ? certainDrift(verdict) : [];
  const annotations = { ...nextFingerprint(situation, sorted), ...undoes(situation, edits) };
  const inPod = fixedInPod(situation, sorted).map(({ declaredAt }) => formatLocation(anchorOf(declaredAt).slice(0, 2)));
  // The provider names the whole map when the stored inputs have no annotations.
  const forRepair = needsNewObject ? ["metadata.annotations"] : [];
  return {
    step: "replace",
    // The provider may update the object after all.
    ...written(situation, { ...annotations, ...(needsNewObject ? {} : force(situation, sorted, annotations)) }),
    replaceOnChanges: [
      ...new Set([...patternsMetBy(program, changingForSure(situation, sorted)), ...inPod, ...forRepair]),
    ],
  };
}
