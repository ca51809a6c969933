import { guardAnnotationsIn } from "../../drift/stored/resource";
import { isWithin } from "../../kube/locations";
import { anchorOf, displacedSpec } from "../provider/ignore-changes";
import type { Sorted } from "./differences";
import {
  asLiveValue,
  dataToCopy,
  holding,
  isAdmissions,
  isAtRisk,
  isUpToDate,
  mapsToCopy,
  seenBy,
  valuesToOmit,
} from "./holding";
import type { Plan, Situation } from "./situation";

/** The program says what it last said, and nothing is to be repaired. So whatever the provider would see is false. */
export function planUnchanged(situation: Situation, { kept }: Sorted): Plan {
  const { declared } = situation.program;
  const annotations = guardAnnotationsIn(situation.stored.inputs, declared);
  const seen = seenBy(situation, annotations);
  const { inState, afterRefresh } = seen;
  // The engine updates an object that was not ready, with or without a diff. A hot fix must outlast that.
  const edits = kept.filter((judged) => isAtRisk(judged, situation) && !isAdmissions(judged));

  const copied = [
    ...mapsToCopy(inState).filter((map) => isUpToDate(map, seen)),
    ...dataToCopy(situation, seen, kept),
    ...valuesToOmit(inState, kept).map(({ at }) => at),
  ];
  const places = [...[...inState, ...afterRefresh].map(({ at }) => at), ...edits.map((it) => anchorOf(it.declaredAt))];
  const held = holding(
    situation,
    [...places.filter((place) => !isWithin(place, copied)), ...displacedSpec(declared, places)],
    inState.filter(({ at }) => isWithin(at, copied)).map(asLiveValue),
    kept,
  );
  return { step: "same", annotations, ...held };
}
