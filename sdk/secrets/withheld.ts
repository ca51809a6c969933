import { withValuesAt } from "../kube/draft";
import { isSecretKind } from "../kube/kinds";
import { indexOfLocations } from "../kube/location-index";
import { field, isFields, leavesOf, valueAt, type KubeObject, type Location } from "../kube/object";
import { repeatingKeysOf, withCopiesMasked, withType } from "./exported";
import { MASK, type SecretSet } from "./secret-set";

/** A value that a program must not spell out, and takes from its stack's configuration. */
export interface Withheld {
  at: Location;
  /** Where the live object has it. Its lists can have more items than the program's. */
  liveAt: Location;
  type: "string" | "number" | "map";
  /** The keys that only the live map has, such as kubectl's annotation. */
  extraKeys: string[];
  /** Its length as JSON, in bytes. */
  size: number;
}

/** An object that is safe to print as part of a program, and that is whole once the withheld values are put in. */
export interface ProgramObject {
  object: KubeObject;
  uid: string;
  withheld: Withheld[];
  /** A live Secret's annotations repeat its values, as kubectl's last applied manifest does. An import stores them. */
  hasSecretMetadata: boolean;
}

/** @param form the declaration of `live` */
export function withholdSecrets(form: KubeObject, live: KubeObject, shared: SecretSet): ProgramObject {
  const { copies, maskedKeys } = withCopiesMasked(form, shared);
  // No key can come from configuration, so its whole map does.
  const maps = maskedKeys.map((key) => key.slice(0, -1));
  const places = [...maps, ...copies, ...(isSecretKind(form) ? ownValuesOf(form) : [])];
  const outermost = places.filter((at) => !indexOfLocations(maps).hasAround(at.slice(0, -1)));
  const withheld = [...new Map(outermost.map((at) => [JSON.stringify(at), at])).values()].map((at): Withheld => {
    const value = valueAt(form, at);
    const type = isFields(value) ? "map" : typeof value === "number" ? "number" : "string";
    const liveAt = locate(value, live, at) ?? at;
    const whole = valueAt(live, liveAt) ?? value;
    const isExtra = (key: string): boolean => field(value, key) === undefined && !shared.occursIn(key);
    const extraKeys = isFields(whole) ? Object.keys(whole).filter(isExtra) : [];
    return { at, liveAt, type, extraKeys, size: Buffer.byteLength(JSON.stringify(whole)) };
  });
  const object = withValuesAt(
    form,
    withheld.map(({ at }) => [at, MASK]),
  );
  const hasSecretMetadata = isSecretKind(live) && repeatingKeysOf(live).length > 0;
  return {
    object: isSecretKind(form) ? withType(object) : object,
    uid: live.metadata.uid ?? "",
    withheld,
    hasSecretMetadata,
  };
}

function ownValuesOf(secret: KubeObject): Location[] {
  const data = leavesOf(secret.data, ["data"]).filter(([, encoded]) => encoded !== "");
  return [...data.map(([at]) => at), ...repeatingKeysOf(secret).map((key) => ["metadata", "annotations", key])];
}

/** A declaration only leaves things out, so each of its list items is at the same position in `live`, or later. */
function locate(value: unknown, live: unknown, [step, ...rest]: Location): Location | undefined {
  if (step === undefined)
    return leavesOf(value).every(([at, text]) => String(valueAt(live, at)) === text) ? [] : undefined;
  for (const candidate of stepsFrom(step, live)) {
    const found = locate(value, valueAt(live, [candidate]), rest);
    if (found) return [candidate, ...found];
  }
  return undefined;
}

function* stepsFrom(step: string | number, live: unknown): Generator<string | number> {
  if (typeof step === "string" || !Array.isArray(live)) yield step;
  else for (let position = step; position < live.length; position++) yield position;
}
