import { isDeepStrictEqual } from "node:util";
import { isPod } from "../../kube/kinds";
import { claimOf } from "../../kube/managed-fields";
import type { KubeObject } from "../../kube/object";
import { formatPath, startsWith, trailOf } from "../../kube/path";
import { compare, type Difference } from "../compare/compare";
import { isOutsider, writersOf } from "../field-managers";
import { LIMIT_RANGER } from "../known/admission-plugins";
import { cannotBeEdited, mayBeScaled } from "./attribution";
import type { Case } from "./input";

// What an object that the server has admitted, in a dry run or when it was deployed, says about a difference.

/** Finds the same difference, if it remains when the declaration is replaced by what the server makes of it. */
export function remainingAfter(
  admitted: KubeObject | undefined,
  { live, shape }: Case,
): (difference: Difference) => Difference | undefined {
  const remaining = admitted ? compare(admitted, live, shape) : [];
  // An addition is not admission's if it lacks a part that admission would give it.
  const isCutShort = ({ change, liveAt }: Difference): boolean =>
    change === "added" &&
    remaining.some(
      (other) =>
        other.change === "removed" &&
        !other.harmless &&
        other.liveAt.length > liveAt.length &&
        startsWith(other.liveAt, liveAt),
    );
  return (difference) =>
    remaining.find((other) => {
      if (difference.change === "removed") return other.change === "removed" && sameRemoval(difference, other);
      if (other.change === "removed" || (other.change === "reordered") !== (difference.change === "reordered"))
        return false;
      return !other.harmless && startsWith(difference.liveAt, other.liveAt);
    }) ?? (isCutShort(difference) ? difference : undefined);
}

function sameRemoval(a: Difference, b: Difference): boolean {
  const [parentA, parentB] = [a, b].map(({ path }) => formatPath(path.slice(0, -1)));
  const [lastA, lastB] = [a.path.at(-1), b.path.at(-1)];
  if (typeof lastA === "object" && typeof lastB === "object" && parentA === parentB)
    return isDeepStrictEqual(lastA.key, lastB.key);
  const [pathA, pathB] = [formatPath(a.path), formatPath(b.path)];
  return `${pathA}.`.startsWith(`${pathB}.`) || pathA.startsWith(`${pathB}[`);
}

/** Whether the stored object had the same value, with no outsider behind it. A refresh copies drift there too. */
export function wasAdmitted(difference: Difference, { declared, stored, shape, trust }: Case): boolean {
  if (stored === undefined || difference.change !== "added") return false;
  if (mayBeScaled(difference, stored) && !cannotBeEdited(difference, stored)) return false;
  const writers = writersOf(declared, stored, trust ?? {});
  const path = formatPath(difference.path);
  const then = compare(declared, stored, shape).find((other) => formatPath(other.path) === path);
  return (
    then !== undefined &&
    isDeepStrictEqual(then.live, difference.live) &&
    writers.some(({ role }) => role === "deployer") &&
    !writers.some((writer) => isOutsider(writer) && claimOf(writer.entry, then))
  );
}

export function admissionReason({ change, path }: Difference, live: KubeObject): string {
  const trail = trailOf(path);
  if (change !== "added") return `${change === "changed" ? "rewritten" : change} at admission`;
  if (/\.resources\.(limits|requests)\./.test(trail) && live.metadata.annotations?.[LIMIT_RANGER])
    return "LimitRange default";
  return isPod(live) && trail === "spec.imagePullSecrets" ? "pull secret added at admission" : "added at admission";
}
