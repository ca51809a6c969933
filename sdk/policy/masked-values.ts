import type { Fields, KubeObject, Location } from "../kube/object";
import { formatLocation, overlaps } from "../kube/path";
import { redact } from "../secrets/redact-object";
import { placesRead, type Policy } from "./rego/dependence";
import { CannotFollow } from "./rego/evaluator";

/** The engine does not show its rules. */
export interface Withheld {
  why: string;
}

/** What a decision about a masked object may have missed. */
export interface Dependence {
  places: Location[];
  /** Why the rules could not tell, so that any masked place counts. */
  doubt?: string;
  /** Whether variables' values or a Secret's data were passed over, though the rules could not tell. */
  isAssumed?: boolean;
}

const MOST_NAMED = 5;
/** A Deployment's own, and its Pods'. */
const MARKERS = [[], ["spec", "template"]].flatMap((at) =>
  ["labels", "annotations"].map((map): Location => [...at, "metadata", map]),
);

function isVariableValue(at: Location): boolean {
  return at.at(-3) === "env" && typeof at.at(-2) === "number" && at.at(-1) === "value";
}

/**
 * @param input with the real values
 * @param secretData those of the masked places that are a Secret's own values
 */
export function dependenceOf(
  policy: Policy | Withheld,
  input: Fields,
  masked: readonly Location[],
  secretData: readonly Location[],
): Dependence {
  if ("why" in policy) {
    // Secrets belong in these places, and such an engine would otherwise let no Secret through.
    const expected = new Set([...secretData, ...masked.filter(isVariableValue)].map(formatLocation));
    const places = masked.filter((at) => !expected.has(formatLocation(at)));
    return { places, doubt: policy.why, isAssumed: places.length < masked.length };
  }
  try {
    return { places: placesRead(policy, input, masked) };
  } catch (error) {
    if (!(error instanceof CannotFollow)) throw error;
    return { places: [...masked], doubt: `the policy ${error.message}` };
  }
}

/** Whether a label or an annotation is at a place, or could be inside it. */
export function mayHoldMarker(at: Location): boolean {
  return MARKERS.some((markers) => overlaps(at, markers));
}

function named(places: readonly Location[]): string {
  const more = places.length > MOST_NAMED ? ` and ${places.length - MOST_NAMED} more` : "";
  return places.slice(0, MOST_NAMED).map(formatLocation).join(", ") + more;
}

function asSecret(places: readonly Location[]): string {
  return `${named(places)}, which ${places.length > 1 ? "are" : "is"} secret`;
}

/** @param mayWarn whether `secrets: "warn"` would let the object through */
export function denialFor({ places, doubt }: Dependence, mayWarn: boolean): string {
  return (
    `the decision could depend on ${asSecret(places)}` +
    `${doubt ? `, and ${doubt}` : ""}. Mark only the values that are secret (pulumi.unsecret removes a mark), ` +
    'or give enforceSchedulingPolicy secrets: "send" to trust the engine with them' +
    (mayWarn ? ', or secrets: "warn" to deploy them unchecked.' : ".")
  );
}

export function warningFor({ places }: Dependence, object: KubeObject): string {
  const { opaque } = redact(object, places);
  const single = places.filter((at) => !opaque.includes(at));
  const missed = [
    ...(opaque.length > 0 ? [`inside ${asSecret(opaque)} as a whole`] : []),
    ...(single.length > 0 ? [`at the secret in ${named(single)}`] : []),
  ];
  return `the scheduling policy cannot look ${missed.join(", nor ")}. Mark only the values that are secret.`;
}

export function assumptionWarning(why: string): string {
  return (
    `The scheduling policy is taken to read no secret variable's value and no Secret's data, since ${why}. ` +
    "To have that checked, allow GET /v1/policies. A PolicyEngine does so from the next change of its policies or data."
  );
}
