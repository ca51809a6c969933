import { meetsRequirement } from "../../kube/label-selector";
import { field, isFields, listAt, textAt, valueAt, type Fields } from "../../kube/object";
import { hasUnknowns, UNKNOWN } from "../../kube/unknown";
import * as checks from "../../validation/checks";
import { annotations, labelKey, labels, labelValue } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { podFields, podSpecWith } from "../pod/validate";
import { isBatch, JOB_FIELDS, KINDS, type Kind } from "./kinds";
import { madeKey } from "./selector";
import { checkMounts } from "./validate-mounts";

const { allOf, listOf, objectOf, oneOf, orNull, required, trueOrFalse } = checks;
type Check = checks.Check;

const requirement = objectOf({
  key: required(labelKey),
  operator: required(oneOf("In", "NotIn", "Exists", "DoesNotExist")),
  values: orNull(listOf(labelValue)),
});

const selector = objectOf(
  { matchLabels: orNull(labels), matchExpressions: orNull(listOf(requirement)) },
  (problems, path, value) => {
    const isEmpty = (part: unknown) => part == null || (typeof part === "object" && Object.keys(part).length === 0);
    if (Object.values(value).every(isEmpty))
      problems.add(path, "would select every Pod. Give matchLabels or matchExpressions, or leave it out.");
  },
);

/** The three arguments for a template's metadata. */
function metadataOf(owner: "pod" | "job"): Record<string, Check> {
  const maps = { labels: `${owner}Labels`, annotations: `${owner}Annotations` };
  const rest: Check = (problems, path, value) => {
    for (const [key, argument] of Object.entries(maps))
      if (field(value, key) != null) problems.add(childPath(path, key), `has an argument of its own. Use ${argument}.`);
  };
  return {
    [maps.labels]: labels,
    [maps.annotations]: annotations,
    [`${owner}Metadata`]: allOf(checks.anyObject, rest),
  };
}

const noDeadline: Check = (problems, path, value) => {
  if (value !== undefined) problems.add(path, "is only for a Job or a CronJob. Leave it out.");
};
const longRunning = { selector, restartPolicy: oneOf("Always"), activeDeadlineSeconds: noDeadline };
const batch = { restartPolicy: oneOf("Never", "OnFailure"), podActiveDeadlineSeconds: checks.wholeNumber(1) };

const MORE_ARGUMENTS: Record<Kind, Record<string, Check>> = {
  Deployment: longRunning,
  StatefulSet: longRunning,
  DaemonSet: longRunning,
  Job: { ...batch, selector, manualSelector: trueOrFalse },
  CronJob: { ...batch, ...JOB_FIELDS, ...metadataOf("job"), jobSuspend: trueOrFalse },
};

/** A check for each argument that does not simply pass to the Pod's spec. */
export function argumentsOf(kind: Kind): Record<string, Check> {
  const { name, fields } = KINDS[kind];
  return { ...podFields, name, ...metadataOf("pod"), ...MORE_ARGUMENTS[kind], ...fields };
}

export function workloadCheck(kind: Kind): Check {
  return allOf(
    podSpecWith(argumentsOf(kind), (key) => misplaced(kind, key)),
    (problems, _, value) => {
      if (!isFields(value)) return;
      if (value.selector == null && !isBatch(kind)) checkMadeLabel(problems, madeKey(kind), value);
      checkSelected(problems, value);
      checkMounts(problems, value);
    },
  );
}

function misplaced(kind: Kind, key: string): string | undefined {
  if (key === "metadata") return "Give name, namespace, labels and annotations directly.";
  if (key === "template") return "Give the fields of the Pod's spec directly, with podLabels and podAnnotations.";
  if (key === "jobTemplate") return "A CronJob takes the fields of its Job's spec and its Pod's spec directly.";
  if (key === "matchLabels" || key === "matchExpressions") return "It belongs in `selector`.";
  const owners = (Object.keys(KINDS) as Kind[]).filter((other) => Object.hasOwn(argumentsOf(other), key));
  if (owners.length === 0) return undefined;
  const sibling = !isBatch(kind) && ["strategy", "updateStrategy"].includes(key);
  const instead = sibling ? ` Use ${key === "strategy" ? "updateStrategy" : "strategy"}.` : "";
  return `It belongs to a ${owners.join(" or a ")}.${instead}`;
}

function checkMadeLabel(problems: Problems, key: string, args: Fields): void {
  for (const source of ["labels", "podLabels"].filter((it) => valueAt(args, [it, key]) != null))
    problems.add(childPath(source, key), "is made for the selector. Leave it out, or give `selector` too.");
}

/** The server refuses a workload that does not select its own Pods. */
function checkSelected(problems: Problems, args: Fields): void {
  const source = args.podLabels == null ? "labels" : "podLabels";
  const [given, matchLabels] = [args[source], valueAt(args, ["selector", "matchLabels"])];
  for (const [key, wanted] of Object.entries(isFields(matchLabels) ? matchLabels : {})) {
    const value = field(given, key);
    if (typeof value === "string" && typeof wanted === "string" && value !== wanted) {
      const fix =
        "selector.matchLabels has another value. Make them agree, or give the Pods other labels in podLabels.";
      problems.invalid(childPath(source, key), value, fix);
    }
  }
  if (given === UNKNOWN || matchLabels === UNKNOWN) return;
  const podLabels = { ...(isFields(given) && given), ...(isFields(matchLabels) && matchLabels) };
  for (const [index, it] of listAt(args, "selector", "matchExpressions").entries()) {
    const isKnown = !hasUnknowns([it, field(podLabels, textAt(it, "key") ?? "")]);
    if (isKnown && !meetsRequirement(podLabels, it))
      problems.add(`selector.matchExpressions[${index}]`, "does not select the Pods. Give podLabels that meet it.");
  }
}
