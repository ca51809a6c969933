import * as pulumi from "@pulumi/pulumi";
import type { Difference } from "../../drift/compare/compare";
import { rulesFromIgnoreChanges } from "../../drift/ignore-rules";
import { restore, type Undo } from "../../drift/repair/undo";
import { MARKS, PATCH_FORCE } from "../../drift/stored/annotations";
import { joinIgnoreChanges } from "../../drift/stored/ignore-changes";
import { isBuiltIn, isPod, isSecretData } from "../../kube/kinds";
import { field, isFields, listAt, withValueAt, type KubeObject, type Location } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { covers } from "../../kube/path-pattern";
import { UNKNOWN } from "../../kube/unknown";
import type { Subject } from "../resource";

/** What the guard does to one resource's registration. */
export interface Step {
  /** Annotations to set. */
  marks: Record<string, string>;
  /** Annotations to leave as the stack's state has them. One that is also in `marks` is set only on a new object. */
  heldMarks: string[];
  /** Places where the provider is to see no change. */
  holds?: Location[];
  /** Differences whose live side goes into the inputs, so that this write leaves them alone. */
  overlays?: Difference[];
  /** The cluster was read, and has no such object. */
  isAbsent?: boolean;
  /** A change to the program deletes the Pod before its successor is created. */
  replacedByProgram?: boolean;
  replaceOnChanges?: string[];
  deleteBeforeReplace?: boolean;
  hooks?: Partial<Record<"beforeCreate" | "beforeUpdate" | "afterWrite", pulumi.ResourceHook>>;
}

const ANNOTATIONS = ["metadata", "annotations"];

/**
 * Providers up to 4.28 preview a replacement by applying the new Pod onto the old one, which the server refuses. They
 * skip that when an input is unknown. An unknown `status` that is held plans nothing, and reaches only a new Pod.
 */
function hidesStatus({ object, partial }: Subject, { isAbsent }: Step): boolean {
  return pulumi.runtime.isDryRun() && isPod(object) && !partial && Boolean(object.metadata.name) && !isAbsent;
}

export function applyStep(subject: Subject, step: Step | undefined): Pick<Subject, "object" | "secrets" | "opts"> {
  if (step === undefined) return subject;
  const { opts } = subject;
  const { overlays = [], holds = [], hooks = {} } = step;
  const status = hidesStatus(subject, step) ? { status: UNKNOWN } : {};
  const overlaid = { ...overlay(subject.object, overlays), ...status };
  const own = overlaid.metadata.annotations;
  const annotations = typeof own === "symbol" ? own : { ...own, ...step.marks };
  const usersOwn = opts.ignoreChanges ?? [];
  const suspended = usersOwn.filter((path) => isInTheWay(path, step));
  const identity = suspended.includes("metadata") ? ["metadata.name", "metadata.namespace"] : [];
  const guardsOwn = [
    ...[...markHolds(overlaid, step), ...holds].map(formatLocation),
    ...identity,
    ...Object.keys(status),
  ];
  const append = <T>(list: T[] | undefined, hook: T | undefined): T[] | undefined =>
    hook ? [...(list ?? []), hook] : list;

  return {
    object: withValueAt(overlaid, ANNOTATIONS, annotations),
    secrets: [...secretsAfter(subject, overlays), ...secretMarks(subject, step)],
    opts: {
      ignoreChanges: joinIgnoreChanges(usersOwn, suspended, guardsOwn),
      replaceOnChanges: [...(opts.replaceOnChanges ?? []), ...(step.replaceOnChanges ?? [])],
      deleteBeforeReplace: opts.deleteBeforeReplace || step.deleteBeforeReplace,
      hooks: {
        ...opts.hooks,
        beforeCreate: append(opts.hooks?.beforeCreate, hooks.beforeCreate),
        beforeUpdate: append(opts.hooks?.beforeUpdate, hooks.beforeUpdate),
        afterCreate: append(opts.hooks?.afterCreate, hooks.afterWrite),
        afterUpdate: append(opts.hooks?.afterUpdate, hooks.afterWrite),
      },
    },
  };
}

/** Whether a user's `ignoreChanges` path would put the stored input back over a live value, or over the marks. */
function isInTheWay(path: string, { overlays = [], heldMarks }: Step): boolean {
  const [rule] = rulesFromIgnoreChanges([path]);
  if (rule === undefined) return false;
  const hidesMarks = heldMarks.length === 0 && path !== "*" && covers(rule.pattern, [...ANNOTATIONS, MARKS.token]);
  return hidesMarks || overlays.some((kept) => covers(rule.pattern, kept.path, kept.declaredAt));
}

function markHolds(object: KubeObject, { marks, heldMarks }: Step): Location[] {
  const own = object.metadata.annotations;
  const held = heldMarks.filter((key) => key !== PATCH_FORCE || field(own, key) === undefined);
  // Holding keys one by one leaves `annotations: {}`, which the provider takes for a change to a custom resource.
  const wouldBeEmpty =
    Object.keys({ ...own, ...marks }).every((key) => held.includes(key)) && (own == null || isFields(own));
  const whole = held.length > 0 && wouldBeEmpty && !isBuiltIn(object) && Boolean(object.metadata.name);
  return whole ? [ANNOTATIONS] : held.map((key) => [...ANNOTATIONS, key]);
}

/** The declaration with some differences' live side in it: a restore in the other direction. */
function overlay(declared: KubeObject, differences: readonly Difference[]): KubeObject {
  const undos = differences.map(({ change, live, declaredAt, liveAt }): Undo => {
    const list = declaredAt.slice(0, -1);
    const place = declaredAt.at(-1) === -1 ? [...list, listAt(declared, ...list).length - 1] : declaredAt;
    const opposite = change === "added" ? "removed" : change === "removed" ? "added" : "changed";
    return { change: opposite, declared: live, declaredAt: liveAt, liveAt: place };
  });
  const secretKeys = differences
    .filter(({ declaredAt }) => isSecretData(declared, declaredAt))
    .map(({ declaredAt }) => String(declaredAt[1]));
  return secretKeys.reduce(
    (object, key) => withValueAt(object, ["stringData", key], undefined),
    restore(declared, declared, undos),
  );
}

/** An overlay moves list items and copies live values, so a property with both it and a secret is secret as a whole. */
function secretsAfter({ object, secrets }: Subject, overlays: readonly Difference[]): Location[] {
  const tops = overlays
    .filter(({ declaredAt }) => isSecretData(object, declaredAt) || secrets.some(([top]) => top === declaredAt[0]))
    .map(({ declaredAt }) => declaredAt.slice(0, 1));
  return [...secrets, ...tops];
}

/** The mark of a change in place quotes the images. */
function secretMarks({ secrets }: Subject, { marks }: Step): Location[] {
  const holdsImage = ([top, list = "containers", , name = "image"]: Location): boolean =>
    top === "spec" && /containers$/i.test(String(list)) && name === "image";
  return MARKS.images in marks && secrets.some(holdsImage) ? [[...ANNOTATIONS, MARKS.images]] : [];
}
