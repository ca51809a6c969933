import { isDeepStrictEqual } from "node:util";
import { isLostPatch } from "../../drift/judge/rules/release";
import type { Judged } from "../../drift/judge/verdict";
import { isCrd, isPod } from "../../kube/kinds";
import { LocationIndex } from "../../kube/location-index";
import { computedIn } from "../../kube/lookup";
import { valueAt, type Location } from "../../kube/object";
import { anchorOf, displacedSpec, isWithin, overlapsAny } from "../provider/ignore-changes";
import { providerReplacesAt } from "../provider/replacements";
import { force, imageChanges, nextFingerprint, notice, undoes, written } from "./annotations";
import { overruledEdits, withoutChanges, type Sorted } from "./differences";
import { dataToCopy, heldPlaces, holding, isAdmissions, isAtRisk, mapsToCopy, seenBy, type Holding } from "./holding";
import type { Findings, Plan, Situation } from "./situation";

/** The program has changed, or drift is to be repaired, and the object can stay. */
export function planUpdated(situation: Situation, sorted: Sorted, { inPlace = [] }: Findings): Plan {
  const forProvider = withoutChanges(sorted, inPlace);
  const held = holdingInUpdate(situation, forProvider);
  const annotations = {
    // The inputs are as they were, so nothing else would make the provider apply them.
    ...(situation.verdict.pending.some(isLostPatch) && notice(situation, "A Helm release has written over the patch.")),
    ...nextFingerprint(situation, sorted, heldPlaces(held)),
    ...undoes(situation, [...sorted.undone, ...overruledEdits(sorted)]),
    ...imageChanges(inPlace),
  };
  return {
    step: "update",
    ...written(situation, { ...annotations, ...force(situation, sorted, annotations) }),
    ...held,
    replaceOnChanges: [],
  };
}

/** Hides what the provider would replace the object for, and keeps it from undoing what must stay. */
export function holdingInUpdate(situation: Situation, { undone, kept, changing }: Sorted): Holding {
  const { program, settings, object } = situation;
  const { declared, partial } = program;
  const replacesAt = (at: Location): boolean => !partial && providerReplacesAt(declared, at, settings.mutableKinds);
  const isFree = (place: Location): boolean => !overlapsAny(place, changing);
  const undoneAt = undone.map(({ declaredAt }) => declaredAt);
  // Where the live object has nothing, the provider sends the stored input, which would bring the edit back.
  const isEmptied = (anchor: Location): boolean =>
    overlapsAny(anchor, undoneAt) && isDeepStrictEqual(valueAt(declared, anchor) ?? {}, {});
  const answers = new Map<string, boolean>();
  const canIgnore = (anchor: Location): boolean =>
    !isCrd(declared) && computedIn(answers, JSON.stringify(anchor), () => isFree(anchor) && !isEmptied(anchor));

  const seen = seenBy(situation, {});
  const { inState, afterRefresh } = seen;
  const replacing = [...inState, ...afterRefresh].map(({ at }) => at).filter(replacesAt);

  // Admission sees a changed program anew. It does not see a Pod again.
  const staysAdmitted = changing.length === 0 || isPod(declared);
  const atRisk = kept.filter((it) => isAtRisk(it, situation) && (staysAdmitted || !isAdmissions(it)));
  const isIgnored = ({ change, declaredAt }: Judged): boolean => {
    const anchor = anchorOf(declaredAt);
    const isExact = anchor.length === declaredAt.length && change !== "removed";
    return (isExact || replacesAt(anchor)) && canIgnore(anchor);
  };
  // For an ignored key that is gone, the provider sends the stored input. For its map, it sends what is live.
  const placeToIgnore = ({ change, declaredAt }: Judged): Location =>
    change === "removed" && declaredAt[0] === "data" && canIgnore(["data"]) ? ["data"] : anchorOf(declaredAt);
  // A stored object is too old to send its values.
  const canBeSent = ({ change, declaredAt }: Judged): boolean =>
    (object === "there" || isPod(declared)) && change !== "reordered" && !declaredAt.slice(0, -1).includes(-1);

  const keptAt = new LocationIndex(kept, ({ declaredAt }) => declaredAt);
  const isStoredAndKept = ({ at, value }: (typeof inState)[number]): boolean =>
    keptAt.overlapping(at).some((it) => it.live === value);
  const copied = [...mapsToCopy(inState.filter(isStoredAndKept)), ...dataToCopy(situation, seen, kept)];
  const places = [
    ...displacedSpec(declared, replacing).filter(canIgnore),
    ...replacing.map(anchorOf).filter(canIgnore),
    ...atRisk.filter(isIgnored).map(placeToIgnore),
  ];
  const [risky, inStateAt] = [new Set(atRisk), inState.map(({ at }) => at)];
  const toSend = kept.filter(
    (it) => risky.has(it) || (isWithin(it.declaredAt, copied) && overlapsAny(it.declaredAt, inStateAt)),
  );
  return holding(
    situation,
    places.filter((place) => !isWithin(place, copied)),
    toSend.filter(canBeSent),
    kept,
  );
}
