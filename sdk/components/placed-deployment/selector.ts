import { isInteger, meetsRequirement } from "../../kube/label-selector";
import { textAt, type Fields } from "../../kube/object";
import { listOf, objectOf, oneOf, required } from "../../validation/checks";
import { labelKey, labelValue } from "../../validation/names";
import { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { checked, readJson, withFieldNames } from "./annotation-json";

/** One condition on a cluster's labels. */
export interface ClusterRequirement {
  key: string;
  /** `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt`, `Lt`, or another spelling such as `=`, `!=`, `in` and `>`. */
  operator: string;
  values?: string[];
}

export type Operator = "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";

/** A valid requirement, in one spelling. */
export interface Requirement {
  key: string;
  operator: Operator;
  values: string[];
}

type Takes = "no values" | "exactly one value" | "at least one value" | "exactly one integer, as a string";

const FORMS: [spellings: string[], operator: Operator, takes: Takes][] = [
  [["=", "=="], "In", "exactly one value"],
  [["!="], "NotIn", "exactly one value"],
  [["In", "in"], "In", "at least one value"],
  [["NotIn", "notin"], "NotIn", "at least one value"],
  [["Exists", "exists"], "Exists", "no values"],
  [["DoesNotExist", "!"], "DoesNotExist", "no values"],
  [["Gt", "gt", ">"], "Gt", "exactly one integer, as a string"],
  [["Lt", "lt", "<"], "Lt", "exactly one integer, as a string"],
];
const SPELLINGS = new Map(
  FORMS.flatMap(([spellings, operator, takes]) => spellings.map((spelling) => [spelling, { operator, takes }])),
);

const FITS: Record<Takes, (values: unknown[]) => boolean> = {
  "no values": (values) => values.length === 0,
  "exactly one value": (values) => values.length === 1,
  "at least one value": (values) => values.length > 0,
  "exactly one integer, as a string": (values) => values.length === 1 && isInteger(values[0]),
};

function checkValueCount(problems: Problems, path: string, { operator, values = [] }: Fields): void {
  const form = typeof operator === "string" ? SPELLINGS.get(operator) : undefined;
  if (form && Array.isArray(values) && !FITS[form.takes](values)) {
    problems.invalid(childPath(path, "values"), values, `The operator "${String(operator)}" takes ${form.takes}.`);
  }
}

const requirements = listOf(
  objectOf<ClusterRequirement>(
    { key: required(labelKey), operator: required(oneOf(...SPELLINGS.keys())), values: listOf(labelValue) },
    checkValueCount,
  ),
);

/** Reads a selector, given as data or as the annotation's text. Throws an `InputError` if it is malformed. */
export function parseSelector(selector: unknown, subject: string, path: string): Requirement[] {
  if (selector === undefined) return [];
  const problems = new Problems(subject);
  const example = '[{"key":"region","operator":"In","values":["eu"]}]';
  const value = typeof selector === "string" ? readJson(problems, path, selector, example) : selector;
  const named = Array.isArray(value)
    ? value.map((item, index) => withFieldNames(problems, childPath(path, index), item, ["key", "operator", "values"]))
    : value;
  const list = checked<ClusterRequirement[]>(problems, path, named, requirements);
  problems.throwIfAny();
  return list.flatMap(({ key, operator, values = [] }) => {
    const form = SPELLINGS.get(operator);
    return form ? [{ key, operator: form.operator, values }] : [];
  });
}

/** Why these labels fail the selector, or undefined if they satisfy it. */
export function whyNotSelected(selector: readonly Requirement[], labels: unknown): string | undefined {
  const reasons = selector.flatMap((requirement) => {
    const { key, operator, values } = requirement;
    const label = textAt(labels, key);
    if (meetsRequirement(labels, requirement)) return [];
    const wanted = `${key} ${operator}${values.length > 0 ? ` (${values.join(", ")})` : ""}`;
    return [`${wanted}, and ${label === undefined ? "it has no such label" : `it has ${key}=${label}`}`];
  });
  return reasons.length > 0 ? `the cluster selector needs ${reasons.join("; and needs ")}` : undefined;
}

/**
 * The names, sorted, of the clusters whose labels satisfy every requirement. An absent or empty selector selects all.
 *
 * @param selector the requirements, or the text of a `federation.alpha.kubernetes.io/cluster-selector` annotation
 * @throws if the selector is malformed
 */
export function selectClusters(
  clusters: Record<string, { labels?: Record<string, string> }>,
  selector?: readonly ClusterRequirement[] | string,
): string[] {
  const parsed = parseSelector(selector, "selectClusters", "selector");
  return Object.entries(clusters)
    .filter(([, { labels }]) => whyNotSelected(parsed, labels) === undefined)
    .map(([name]) => name)
    .sort();
}
