import { isFields, type Location } from "./object";

/** Stands in a declaration for a value that a preview does not know yet. It matches any live value. */
export const UNKNOWN: unique symbol = Symbol("unknown");

export function unknownLocations(value: unknown, at: Location = []): Location[] {
  if (value === UNKNOWN) return [at];
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownLocations(item, [...at, index]));
  return isFields(value) ? Object.entries(value).flatMap(([key, item]) => unknownLocations(item, [...at, key])) : [];
}
