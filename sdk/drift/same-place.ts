import { LocationIndex } from "../kube/location-index";
import { computedIn, identityOf } from "../kube/lookup";
import { isSameValue, type Location } from "../kube/object";
import type { ItemStep } from "../kube/path";
import type { Difference } from "./compare/compare";

export type Place = Pick<Difference, "declaredAt" | "path"> & { change?: Difference["change"] };

/** Whether two differences from one declaration are at the same place, or one is inside the other. */
export function isSamePlace(a: Place, b: Place): boolean {
  // A list's order says nothing of what is in its items.
  const [outer, inner] = a.declaredAt.length <= b.declaredAt.length ? [a, b] : [b, a];
  if (outer.change === "reordered" && outer.declaredAt.length < inner.declaredAt.length) return false;
  return outer.declaredAt.every(
    (step, depth) =>
      step === inner.declaredAt[depth] && (step !== -1 || mayBeSameItem(outer.path[depth], inner.path[depth])),
  );
}

/** Two items that the declaration lacks. Without keys, nothing tells them apart. */
function mayBeSameItem(a: ItemStep | string | undefined, b: ItemStep | string | undefined): boolean {
  return typeof a !== "object" || typeof b !== "object" || isSameValue(a.key, b.key);
}

/** A place in the declaration, with the key of each item that this lacks. It ends at such an item that has no path. */
function locationOf({ declaredAt, path }: Place): Location {
  const steps: (string | number)[] = [];
  for (const [depth, step] of declaredAt.entries()) {
    steps.push(step);
    if (step !== -1) continue;
    const item = path[depth];
    if (typeof item !== "object") break;
    steps.push(identityOf(item.key));
  }
  return steps;
}

/** The same for two places that `isSamePlace` cannot tell apart. */
function keyOfPlace(place: Place): string {
  const keys = place.declaredAt.map((step, depth) => {
    const item = place.path[depth];
    return step === -1 && typeof item === "object" ? [identityOf(item.key)] : step;
  });
  return JSON.stringify([place.change === "reordered", keys]);
}

/** Computes once for each place. */
export function rememberedByPlace<Answer>(answer: (place: Place) => Answer): (place: Place) => Answer {
  const answers = new Map<string, Answer>();
  return (place) => computedIn(answers, keyOfPlace(place), () => answer(place));
}

/** Finds those of many differences for which `isSamePlace` holds, without trying each. */
export function samePlaceFinder<Found extends Place>(differences: readonly Found[]): (place: Place) => Found[] {
  const index = new LocationIndex(differences, locationOf);
  return (place) => index.overlapping(locationOf(place)).filter((it) => isSamePlace(it, place));
}
