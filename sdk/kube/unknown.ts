import { isFields, type Location } from "./object";

/**
 * Stands for a value that is not known yet: an Output that has not resolved, or that a preview cannot know.
 * In a declaration it matches any live value.
 */
export const UNKNOWN: unique symbol = Symbol("unknown");

export function unknownLocations(value: unknown, at: Location = []): Location[] {
  if (value === UNKNOWN) return [at];
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownLocations(item, [...at, index]));
  return isFields(value) ? Object.entries(value).flatMap(([key, item]) => unknownLocations(item, [...at, key])) : [];
}

export function hasUnknowns(value: unknown): boolean {
  return value === UNKNOWN || (typeof value === "object" && value !== null && Object.values(value).some(hasUnknowns));
}
