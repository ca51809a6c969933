import { isPod, isSecretKind } from "../../kube/kinds";
import { overlapsAny } from "../../kube/locations";
import type { Location } from "../../kube/object";
import { seenInState } from "../provider/diff";
import { anchorOf } from "../provider/ignore-changes";
import { WITHOUT_DRY_RUN } from "../provider/previews";
import { nextFingerprint, notice, written } from "./annotations";
import type { Sorted } from "./differences";
import { holding, isReplacedAt } from "./holding";
import type { Plan, Situation } from "./situation";

/**
 * An update, before which the hook creates the object. A replacement would have to delete first, since the name is the
 * same, and Pulumi would then also replace what depends on the object.
 */
export function planDeleted(situation: Situation, sorted: Sorted): Plan {
  const { program, stored } = situation;
  const { declared } = program;
  const seen = seenInState(stored, declared, { isVerbatim: true }).map(({ at }) => at);
  const replacing = [...seen, ...(isSecretKind(declared) ? [["data"]] : [])].filter((at) =>
    isReplacedAt(situation, at),
  );
  // The provider then takes each ignored field from the new object. A new Pod may lack one, such as `nodeName`.
  const anchor = (at: Location): Location => (isPod(declared) ? ["spec"] : anchorOf(at));
  const isFree = (place: Location): boolean => isPod(declared) || !overlapsAny(place, sorted.changing);
  const held = holding(situation, replacing.map(anchor).filter(isFree), [], []);
  const annotations = {
    ...nextFingerprint(situation, sorted, held.ignored),
    ...notice(situation, "The object was deleted outside Pulumi, and is created again."),
  };
  return {
    step: "create again",
    ...written(situation, annotations),
    ...held,
    replaceOnChanges: [],
    previewInputs: WITHOUT_DRY_RUN,
  };
}
