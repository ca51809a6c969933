import { field, isFields, listAt, textAt } from "./object";

const OPERATORS: Record<string, (label: unknown, values: unknown[]) => boolean> = {
  In: (label, values) => values.includes(label),
  NotIn: (label, values) => !values.includes(label),
  Exists: (label) => label !== undefined,
  DoesNotExist: (label) => label === undefined,
  Gt: (label, [bound]) => Number(label) > Number(bound),
  Lt: (label, [bound]) => Number(label) < Number(bound),
};

/** Whether labels meet one `{ key, operator, values }` of a label selector or a node selector. */
export function meetsRequirement(labels: unknown, requirement: unknown): boolean {
  const test = field(OPERATORS, textAt(requirement, "operator") ?? "") as (typeof OPERATORS)[string] | undefined;
  return test?.(field(labels, textAt(requirement, "key") ?? ""), listAt(requirement, "values")) ?? false;
}

/** Whether labels have each entry of a map, such as a `nodeSelector`. */
export function hasLabels(labels: unknown, wanted: unknown): boolean {
  return Object.entries(isFields(wanted) ? wanted : {}).every(([key, it]) => it == null || field(labels, key) === it);
}
