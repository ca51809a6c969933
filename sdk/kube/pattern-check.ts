import { matchesGlob } from "./glob";
import type { PathPattern, PatternStep } from "./path-pattern";
import type { Schema } from "./schema";

/** The step at which a pattern leaves a schema. */
export interface DeadEnd {
  depth: number;
  /** What the schema has there. */
  found: "struct" | "list" | "value";
  /** The field that it lacks. Absent where the step asks for an item. */
  name?: string;
  /** The fields of the struct, or of the list's items. */
  known: string[];
}

/** Why no object of a schema can have a place that a pattern names. Undefined if one can, or the schema does not say. */
export function deadEndOf(pattern: PathPattern, schema: Schema, depth = 0): DeadEnd | undefined {
  const step = pattern[depth];
  if (step === undefined || schema.type === undefined) return undefined;
  const next = follow(step, schema);
  if (!Array.isArray(next)) return { depth, ...next };
  return deepest(next.map((inner) => deadEndOf(pattern, inner, depth + 1)));
}

/** Of several ways, the one that went furthest. Undefined if any went all the way. */
export function deepest(ends: readonly (DeadEnd | undefined)[]): DeadEnd | undefined {
  const all = ends.filter((end) => end !== undefined);
  return all.length < ends.length ? undefined : all.toSorted((a, b) => b.depth - a.depth)[0];
}

function follow(step: PatternStep, schema: Schema): Schema[] | Omit<DeadEnd, "depth"> {
  const name = "field" in step ? step.field : undefined;
  if (schema.type === "array") {
    const { items } = schema;
    if (name !== undefined && name !== "*") return { found: "list", name, known: items.fieldNames };
    const key = "key" in step ? step.key.find(([part]) => items.lacks(part))?.[0] : undefined;
    return key === undefined ? [items] : { found: "struct", name: key, known: items.fieldNames };
  }
  if (schema.type !== "object") return { found: "value", name, known: [] };
  if (name === undefined) return { found: "struct", known: schema.fieldNames };
  const matching = schema.fieldNames.filter((known) => matchesGlob(name, known));
  // No struct has a field with a `*`, so this asks whether it takes any.
  const ways = name.includes("*") || matching.length === 0 ? [...matching, name] : matching;
  const open = ways.filter((it) => !schema.lacks(it));
  return open.length > 0 ? open.map((it) => schema.field(it)) : { found: "struct", name, known: schema.fieldNames };
}
