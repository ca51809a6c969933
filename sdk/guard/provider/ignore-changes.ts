import { isPod, isSecretData } from "../../kube/kinds";
import { before, outermost } from "../../kube/locations";
import type { KubeObject, Location } from "../../kube/object";

// What `ignoreChanges` can and cannot do, in the provider from 4.25 to 4.32.

/**
 * The part of a location before its first list item or quoted key. In an update, the provider sends an ignored field's
 * live value only for such a path: for `spec.template`, but not for `spec.ports[0]`, where it sends the stored input.
 */
export function anchorOf(location: Location): Location {
  return before(location, (step) => typeof step === "number" || !/^[A-Za-z_]\w*$/.test(step));
}

/**
 * Whether the provider still sees a difference under `ignoreChanges`, as it does at `data.log-level`. It spells a key
 * that has a hyphen or a slash, and no dot, in two ways. Only inputs that equal what it has stored quiet it there.
 */
export function isUnignorable(location: Location): boolean {
  return location.some((step) => typeof step === "string" && /^[^."[\]]*$/.test(step) && /\W/.test(step));
}

/** The fewest paths that Pulumi can read and that cover these places. */
export function ignorablePaths(object: KubeObject, places: readonly Location[]): Location[] {
  const paths = places.flatMap((place) =>
    // A program may give a Secret's keys under `stringData`, which the provider then writes over `data`.
    isSecretData(object, place)
      ? [["data"], ["stringData"]]
      : [before(place, (step) => typeof step === "string" && /^\*?$|[\\\p{Cc}]/u.test(step))],
  );
  return outermost(paths);
}

/**
 * A Pod's `spec`, if a sidecar has displaced a declared item in it. A refresh stores the sidecar in that item's place,
 * and the engine (3.248) copies stored inputs into a replacement at every ignored path but a top-level one. So a Pod
 * that is replaced along with its ConfigMap would be created with the sidecar, and without its own container.
 */
export function displacedSpec(object: KubeObject, seen: readonly Location[]): Location[] {
  const isDisplaced = (at: Location): boolean =>
    at[0] === "spec" && at.at(-1) === "name" && typeof at.at(-2) === "number";
  return isPod(object) && seen.some(isDisplaced) ? [["spec"]] : [];
}
