import { Draft } from "../kube/draft";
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
import { startsWith } from "../kube/path";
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

/** A copy without the values of a Secret, and without anything that Pulumi marks as secret. */
export function redact(original: KubeObject, secrets: readonly Location[]): Redacted {
  const found = secretObjects(original, []);
  const dataMaps = found.flatMap((at) => ["data", "stringData"].map((key) => [...at, key]));
  const lastApplied = found.map((at) => [...at, "metadata", "annotations", LAST_APPLIED]);

  const draft = new Draft(original);
  const opaque: Location[] = [];
  // Outermost first: what lies inside a masked place is gone, and must not be put back.
  for (const location of [...secrets, ...dataMaps, ...lastApplied].sort((a, b) => a.length - b.length)) {
    const value = valueAt(draft.value, location);
    if (value === undefined) continue;
    // The SDK marks a Secret's maps secret as a whole. Their keys are no secret, and policies do ask about them.
    if (isFields(value) && dataMaps.some((map) => map.length === location.length && startsWith(location, map))) {
      draft.set(location, Object.fromEntries(Object.keys(value).map((key) => [key, MASK])));
      continue;
    }
    if (typeof value === "object" && value !== null) opaque.push(location);
    draft.set(location, MASK);
  }
  return { object: draft.value, opaque };
}
