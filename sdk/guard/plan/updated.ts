import { isDeepStrictEqual } from "node:util";
import { isLostPatch } from "../../drift/judge/rules/release";
import type { Judged } from "../../drift/judge/verdict";
import { isCrd, isPod } from "../../kube/kinds";
import { LocationIndex } from "../../kube/location-index";
import { isWithin, overlapsAny } from "../../kube/locations";
import { computedIn } from "../../kube/lookup";
import { valueAt, type Location } from "../../kube/object";
import type { Seen } from "../provider/diff";
import { anchorOf, displacedSpec } from "../provider/ignore-changes";
import { imageChanges, nextFingerprint, notice, undoes, written } from "./annotations";
import { overruledEdits, withoutChanges, type Sorted } from "./differences";
import { force } from "./force";
import {
  dataToCopy,
  heldPlaces,
  holding,
  isAdmissions,
  isAtRisk,
  isReplacedAt,
  mapsToCopy,
  seenBy,
  type Holding,
} from "./holding";
import type { DryRunAnswers, Plan, Situation } from "./situation";

/** The program has changed, or drift is to be repaired, and the object can stay. */
export function planUpdated(situation: Situation, sorted: Sorted, { inPlace = [] }: DryRunAnswers): Plan {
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
function holdingInUpdate(situation: Situation, sorted: Sorted): Holding {
  const { kept, changing } = sorted;
  const { declared } = situation.program;
  const seen = seenBy(situation, {});
  // Admission sees a changed program anew. It does not see a Pod again.
  const staysAdmitted = changing.length === 0 || isPod(declared);
  const atRisk = new Set(kept.filter((it) => isAtRisk(it, situation) && (staysAdmitted || !isAdmissions(it))));
  const copied = [...mapsToCopy(withKeptValue(seen.inState, kept)), ...dataToCopy(situation, seen, kept)];

  const toIgnore = placesToIgnore(situation, sorted, [...seen.inState, ...seen.afterRefresh], [...atRisk]);
  const seenAt = seen.inState.map(({ at }) => at);
  const isCopied = ({ declaredAt }: Judged): boolean => isWithin(declaredAt, copied) && overlapsAny(declaredAt, seenAt);
  const toSend = kept.filter((it) => (atRisk.has(it) || isCopied(it)) && canBeSent(it, situation));
  return holding(
    situation,
    toIgnore.filter((place) => !isWithin(place, copied)),
    toSend,
    kept,
  );
}

/** Where the provider would see a reason to replace the object, and where `ignoreChanges` keeps exactly a live value. */
function placesToIgnore(situation: Situation, sorted: Sorted, seen: Seen[], atRisk: Judged[]): Location[] {
  const canIgnore = ignorableIn(situation, sorted);
  const replacing = seen.map(({ at }) => at).filter((at) => isReplacedAt(situation, at));
  const isIgnored = ({ change, declaredAt }: Judged): boolean => {
    const anchor = anchorOf(declaredAt);
    const isExact = anchor.length === declaredAt.length && change !== "removed";
    return (isExact || isReplacedAt(situation, anchor)) && canIgnore(anchor);
  };
  // For an ignored key that is gone, the provider sends the stored input. For its map, it sends what is live.
  const placeOf = ({ change, declaredAt }: Judged): Location =>
    change === "removed" && declaredAt[0] === "data" && canIgnore(["data"]) ? ["data"] : anchorOf(declaredAt);
  return [
    ...displacedSpec(situation.program.declared, replacing).filter(canIgnore),
    ...replacing.map(anchorOf).filter(canIgnore),
    ...atRisk.filter(isIgnored).map(placeOf),
  ];
}

/** Tells whether a place can be ignored without swallowing a change to the program, or a repair. */
function ignorableIn({ program: { declared } }: Situation, { undone, changing }: Sorted): (at: Location) => boolean {
  const undoneAt = undone.map(({ declaredAt }) => declaredAt);
  // Where the live object has nothing, the provider sends the stored input, which would bring the edit back.
  const isEmptied = (at: Location): boolean =>
    overlapsAny(at, undoneAt) && isDeepStrictEqual(valueAt(declared, at) ?? {}, {});
  const answers = new Map<string, boolean>();
  return (at) =>
    !isCrd(declared) && computedIn(answers, JSON.stringify(at), () => !overlapsAny(at, changing) && !isEmptied(at));
}

/** The places where the state has a value that is to be kept. */
function withKeptValue(inState: Seen[], kept: Judged[]): Seen[] {
  const keptAt = new LocationIndex(kept, ({ declaredAt }) => declaredAt);
  return inState.filter(({ at, value }) => keptAt.overlapping(at).some(({ live }) => live === value));
}

/** Only a value that was just read can be sent. A stored one may be out of date, unless it is a Pod's. */
function canBeSent({ change, declaredAt }: Judged, { object, program }: Situation): boolean {
  const isInAddedItem = declaredAt.slice(0, -1).includes(-1);
  return (object === "there" || isPod(program.declared)) && change !== "reordered" && !isInAddedItem;
}
