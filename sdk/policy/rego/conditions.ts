import type { Location } from "../../kube/object";

/** The masked places of the input that something depends on. */
export type Reads = ReadonlySet<Location>;

export const NOTHING: Reads = new Set();

export function union(all: readonly Reads[]): Reads {
  const some = all.filter(({ size }) => size > 0);
  return some.length > 1 ? new Set(some.flatMap((reads) => [...reads])) : (some[0] ?? NOTHING);
}

/**
 * When something holds. Where it never does, there is no condition at all.
 *
 * One that is not sure and reads nothing is left to OPA, like a comparison with a value from `data`: whichever way it
 * goes, it goes the same way for the masked object and for the real one.
 */
export interface Condition {
  isSure: boolean;
  reads: Reads;
}

export const ALWAYS: Condition = { isSure: true, reads: NOTHING };

export function dependingOn(...reads: Reads[]): Condition {
  return { isSure: false, reads: union(reads) };
}

export function both(a: Condition, b: Condition): Condition {
  if (a.isSure || b.isSure) return a.isSure ? b : a;
  return dependingOn(a.reads, b.reads);
}

export function allOf(conditions: readonly (Condition | undefined)[]): Condition | undefined {
  return conditions.reduce((all, next) => all && next && both(all, next), ALWAYS);
}

export function anyOf(conditions: readonly (Condition | undefined)[]): Condition | undefined {
  const possible = conditions.filter((condition) => condition !== undefined);
  if (possible.length === 0) return undefined;
  return possible.some(({ isSure }) => isSure) ? ALWAYS : dependingOn(union(possible.map(({ reads }) => reads)));
}

export function not(condition: Condition | undefined): Condition | undefined {
  if (condition === undefined) return ALWAYS;
  return condition.isSure ? undefined : condition;
}
