import { field, isFields, listAt, textAt } from "./object";

const OPERATORS: Record<string, (label: unknown, values: unknown[]) => boolean> = {
  In: (label, values) => values.includes(label),
  NotIn: (label, values) => !values.includes(label),
  Exists: (label) => label !== undefined,
  DoesNotExist: (label) => label === undefined,
  Gt: (label, [bound]) => isAbove(label, bound),
  Lt: (label, [bound]) => isAbove(bound, label),
};

/** Whether a label's value is one that `Gt` and `Lt` can compare. */
export function isInteger(text: unknown): text is string {
  return typeof text === "string" && /^[-+]?\d+$/.test(text);
}

function isAbove(one: unknown, other: unknown): boolean {
  return isInteger(one) && isInteger(other) && BigInt(one) > BigInt(other);
}

/** Whether labels meet one `{ key, operator, values }` of a label selector or a node selector. */
export function meetsRequirement(labels: unknown, requirement: unknown): boolean {
  const test = field(OPERATORS, textAt(requirement, "operator") ?? "") as (typeof OPERATORS)[string] | undefined;
  return test?.(field(labels, textAt(requirement, "key") ?? ""), listAt(requirement, "values")) ?? false;
}

/** Whether labels have each entry of a map, such as a `nodeSelector`. */
export function hasLabels(labels: unknown, wanted: unknown): boolean {
  return Object.entries(isFields(wanted) ? wanted : {}).every(([key, it]) => it == null || field(labels, key) === it);
}
