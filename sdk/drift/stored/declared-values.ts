import { isDeepStrictEqual } from "node:util";
import { withValuesAt } from "../../kube/draft";
import { isSecretData } from "../../kube/kinds";
import { indexOfLocations } from "../../kube/location-index";
import { isWithin, overlapsAny } from "../../kube/locations";
import { itemsByName } from "../../kube/lookup";
import { isFields, valueAt, type KubeObject, type Location } from "../../kube/object";
import { startsWith } from "../../kube/path";

// Where the guard ignores a place, or sends its live value, the stored inputs may not be the program's. So the
// program's value goes into the state beside them, for `diff --stack` to find. That part of a state is not encrypted.

/** The program's value at one place, without its secrets. */
export interface DeclaredValue {
  at: Location;
  /** Absent when the program has nothing there. A secret is `null`. */
  value?: unknown;
  /** The places of its secrets. The inputs that the provider last wrote have their values. */
  secrets?: Location[];
  /** Those of them where an edit is kept, so that the stored value may be the edit. */
  edited?: Location[];
}

/** Stands in for a withheld value. It is base64, as a Secret's data must be. */
const PLACEHOLDER = "W3NlY3JldF0=";

/** @param kept the places where this run keeps an edit */
export function declaredValueOf(
  declared: KubeObject,
  at: Location,
  secrets: readonly Location[],
  kept: readonly Location[],
): DeclaredValue {
  // A Secret's keys are no secret, and an edit may have added one.
  const byKey = (secret: Location): Location[] => {
    const data = isSecretData(declared, secret) && secret.length === 1 && valueAt(declared, secret);
    return isFields(data) ? Object.keys(data).map((key) => [...secret, key]) : [secret];
  };
  const places = indexOfLocations(secrets)
    .overlapping(at)
    .flatMap((secret) => (secret.length < at.length ? [at] : byKey(secret)))
    .map((secret) => (startsWith(at, secret) ? at : secret))
    .filter((secret) => valueAt(declared, secret) !== undefined);
  const value = withValuesAt(
    valueAt(declared, at),
    places.map((secret) => [secret.slice(at.length), null]),
  );
  const edited = places.filter((secret) => overlapsAny(secret, kept));
  return { at, value, ...(places.length > 0 && { secrets: places, edited }) };
}

/**
 * A resource's stored inputs as the program gave them. `withheld` has the secrets whose declared value is lost.
 * @param written the inputs that the provider last wrote, from its output `__inputs`
 */
export function withDeclaredValues(
  inputs: KubeObject,
  values: readonly DeclaredValue[],
  { written, outputs }: { written: unknown; outputs: unknown },
): { object: KubeObject; secrets: Location[]; withheld: Location[] } {
  const bare = withValuesAt(
    inputs,
    values.map(({ at, value }) => [at, value]),
  );
  const secrets = values.flatMap((each) => each.secrets ?? []);
  const edited = values.flatMap((each) => each.edited ?? []);
  const declaredAt = (at: Location): unknown => {
    const [live, ...candidates] = [outputs, written, inputs].map((form) => counterpart(bare, form, at));
    const isEdited = isWithin(at, edited);
    return candidates.find((value) => value !== undefined && !(isEdited && isDeepStrictEqual(value, live)));
  };
  const object = withValuesAt(
    bare,
    secrets.map((at) => [at, declaredAt(at) ?? PLACEHOLDER]),
  );
  return { object, secrets, withheld: secrets.filter((at) => declaredAt(at) === undefined) };
}

/** The value at the same place in another form of an object, whose list items may have moved. */
function counterpart(own: unknown, other: unknown, [step, ...rest]: Location): unknown {
  if (step === undefined) return other;
  const child = valueAt(own, [step]);
  const name = typeof step === "number" && isFields(child) ? child.name : undefined;
  const isNamed = typeof name === "string" && Array.isArray(other);
  return counterpart(child, isNamed ? itemsByName(other).get(name)?.[0] : valueAt(other, [step]), rest);
}
