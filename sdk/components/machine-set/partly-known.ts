import { field, isFields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";

/** The value under some keys, which is `UNKNOWN` if anything above it is. `null` counts as absent. */
export function peek(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((current, key) => (current === UNKNOWN ? UNKNOWN : field(current, key)), value) ?? undefined;
}

/** The keys that an object sets, or none if it is absent, unknown or not an object. */
export function keysOf(value: unknown): string[] {
  return isFields(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
}
