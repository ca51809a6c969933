import { withValuesAt } from "../kube/draft";
import { indexOfLocations } from "../kube/location-index";
import {
  groupOf,
  isFields,
  LAST_APPLIED,
  listAt,
  textAt,
  valueAt,
  type KubeObject,
  type Location,
} from "../kube/object";
import { MASK } from "./secret-set";

export interface Redacted {
  object: KubeObject;
  /** Maps and lists that are secret as a whole, so that no rule about their contents can match. */
  opaque: Location[];
}

/** Where the Secrets are: the object itself, or the items of a list kind. */
function secretObjects(value: unknown, at: Location, impliedKind?: string): Location[] {
  const kind = textAt(value, "kind") ?? impliedKind ?? "";
  if (kind === "Secret" && groupOf({ apiVersion: textAt(value, "apiVersion") ?? "v1" }) === "") return [at];
  if (!kind.endsWith("List")) return [];
  const itemKind = kind.slice(0, -"List".length);
  return listAt(value, "items").flatMap((item, index) => secretObjects(item, [...at, "items", index], itemKind));
}

/** The places that are masked, none inside another: a Secret's values, and anything that Pulumi marks as secret. */
export function maskedPlaces(object: KubeObject, secrets: readonly Location[]): Location[] {
  const found = secretObjects(object, []);
  const lastApplied = found.map((at) => [...at, "metadata", "annotations", LAST_APPLIED]);
  const dataMaps = found.flatMap((at) => ["data", "stringData"].map((key) => [...at, key]));
  // The SDK marks a Secret's maps secret as a whole. Their keys are no secret, and policies do ask about them.
  const opened = (at: Location): Location[] => {
    const value = valueAt(object, at);
    const isDataMap = indexOfLocations(dataMaps).firstAround(at)?.length === at.length;
    return isDataMap && isFields(value) ? Object.keys(value).map((key) => [...at, key]) : [at];
  };
  const places = [...secrets, ...dataMaps, ...lastApplied].flatMap(opened);
  const index = indexOfLocations(places);
  const isOutermost = (at: Location): boolean => index.firstAround(at) === at && !index.hasAround(at.slice(0, -1));
  return places.filter((at) => valueAt(object, at) !== undefined && isOutermost(at));
}

/** A copy without the values of a Secret, and without anything that Pulumi marks as secret. */
export function redact(original: KubeObject, secrets: readonly Location[]): Redacted {
  const places = maskedPlaces(original, secrets);
  const isOpaque = (value: unknown): boolean => typeof value === "object" && value !== null;
  return {
    object: withValuesAt(
      original,
      places.map((at) => [at, MASK]),
    ),
    opaque: places.filter((at) => isOpaque(valueAt(original, at))),
  };
}
