import { compare, DEFAULT, type Difference } from "../drift/compare/compare";
import { matchAdmissionPlugin, tokenVolumeOf, type RelatedObjects } from "../drift/known/admission-plugins";
import { isBuiltInDefault } from "../drift/known/defaults";
import { isBuiltIn, isPod } from "../kube/kinds";
import { field, isHollow, valueAt, type KubeObject, type Location } from "../kube/object";
import { startsWith } from "../kube/path";
import type { Schema } from "../kube/schema";
import type { Gaps } from "./gaps";

interface Knowledge {
  schema: Schema;
  related: RelatedObjects;
}

/**
 * What a manifest would lose, for when there is no dry run. The drift engine compares it with the live object, and
 * every difference must be a default, or the work of a built-in admission plugin as it is set up today.
 */
export function predictGaps(
  live: KubeObject,
  form: KubeObject,
  assigned: readonly Location[],
  { schema, related }: Knowledge,
): Gaps {
  const lostIn = (difference: Difference): Location[] => {
    const { change, equivalence, liveAt, parts = [] } = difference;
    if (assigned.some((location) => startsWith(liveAt, location))) return [];
    if (change !== "added") return equivalence ? [] : [change === "removed" ? liveAt.slice(0, -1) : liveAt];
    if (equivalence === DEFAULT || (equivalence && isFilledIn(difference, form, live))) return [];
    if (isAdmitted(difference, form, live, related)) return [];
    return parts.length > 0 ? parts.flatMap(lostIn) : [liveAt];
  };
  return { lost: compare(form, live, schema).flatMap(lostIn), added: 0 };
}

/** The engine takes `""` and `false` for absent in many places, which is not safe enough here. */
function isFilledIn({ live: value, declaredAt, liveAt }: Difference, declared: KubeObject, live: KubeObject): boolean {
  return isBuiltIn(live) && (isHollow(value) || isBuiltInDefault({ value, declared, live, declaredAt, liveAt }));
}

function isAdmitted(difference: Difference, form: KubeObject, live: KubeObject, related: RelatedObjects): boolean {
  if (matchAdmissionPlugin(difference, form, live, related) === undefined) return false;
  return !isPod(live) || !(isTokenTurnedOff(difference, live, related) || isPreempted(difference, form));
}

function isTokenTurnedOff({ live: value }: Difference, pod: KubeObject, related: RelatedObjects): boolean {
  const automount = [pod.spec, related.serviceAccount].map((source) => field(source, "automountServiceAccountToken"));
  const volume = tokenVolumeOf(pod, related);
  return (automount[0] ?? automount[1]) === false && volume !== undefined && field(value, "name") === volume;
}

/** A declared limit becomes the request before a LimitRange is asked. */
function isPreempted({ declaredAt }: Difference, form: KubeObject): boolean {
  const limit = [...declaredAt.slice(0, -2), "limits", ...declaredAt.slice(-1)];
  return declaredAt.at(-2) === "requests" && valueAt(form, limit) !== undefined;
}
