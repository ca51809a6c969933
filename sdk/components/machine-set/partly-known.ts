import { field, isFields } from "../../kube/object";
import { UNKNOWN } from "../../validation/checks";

/** The value under some keys, which is `PENDING` if anything above it is. `null` counts as absent. */
export function peek(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((current, key) => (current === UNKNOWN ? UNKNOWN : field(current, key)), value) ?? undefined;
}

export function hasUnknowns(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasUnknowns);
  return isFields(value) ? Object.values(value).some(hasUnknowns) : value === UNKNOWN;
}

/** The entries of a list, or none if it is absent, pending or not a list. */
export function entriesOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The keys that an object sets, or none if it is absent, pending or not an object. */
export function keysOf(value: unknown): string[] {
  return isFields(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
}
