import { isCrd } from "../kube/kinds";
import { isFields, type KubeObject, type Location } from "../kube/object";
import { overlaps } from "../kube/path";
import { gapsBetween, type Gaps } from "./gaps";

export interface Losses {
  /** Neither the manifest nor the cluster has these live values. */
  missing: Location[];
  /** Integers that were rounded when they were read. */
  rounded: Location[];
  /** The manifest has these, but admission would change them. */
  overridden: Location[];
}

/** What a finished manifest loses of the live object. This goes by what it has, and not by what was meant to be left out. */
export function lossesOf(live: KubeObject, form: KubeObject, assigned: readonly Location[], { lost }: Gaps): Losses {
  const absent = lost.length > 0 ? gapsBetween(live, form, assigned).lost : [];
  const isAbsent = (location: Location): boolean => absent.some((other) => overlaps(location, other));
  // A schema's bounds are floats on the server too.
  const isBound = (location: Location): boolean => isCrd(form) && /^(max|min)imum$/.test(String(location.at(-1)));
  return {
    missing: lost.filter(isAbsent),
    rounded: largeIntegers(form, []).filter((location) => !isBound(location)),
    overridden: lost.filter((location) => !isAbsent(location)),
  };
}

/** Those that the server keeps exactly, and JavaScript does not. */
function largeIntegers(value: unknown, at: Location): Location[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => largeIntegers(item, [...at, index]));
  if (isFields(value)) return Object.entries(value).flatMap(([name, item]) => largeIntegers(item, [...at, name]));
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 63
    ? [at]
    : [];
}
