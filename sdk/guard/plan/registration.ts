import * as pulumi from "@pulumi/pulumi";
import type { Difference } from "../../drift/compare/compare";
import { rulesFromIgnoreChanges } from "../../drift/ignore-rules";
import { restore, type Undo } from "../../drift/repair/undo";
import { GUARD_ANNOTATIONS } from "../../drift/stored/annotations";
import { joinIgnoreChanges } from "../../drift/stored/ignore-changes";
import { isBuiltIn, isPod, isSecretData } from "../../kube/kinds";
import { field, isFields, listAt, withValueAt, type KubeObject, type Location } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { covers } from "../../kube/path-pattern";
import { PATCH_FORCE } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import type { HookKind } from "../../pulumi/hooks";
import type { GuardedResource } from "../resource";

/** What the guard does to one resource's registration. */
export interface RegistrationPlan {
  /** Annotations to set. */
  annotations: Record<string, string>;
  /** Annotations to put under `ignoreChanges`. One that is also in `annotations` is set only on a new object. */
  ignoredAnnotations: string[];
  /** More paths for `ignoreChanges`. */
  ignoredPaths?: Location[];
  /** Differences whose live side goes into the inputs, so that this write leaves them alone. */
  liveValuesToKeep?: Difference[];
  /** Those of `liveValuesToKeep` that contain a secret of the run. */
  pastedSecrets?: Difference[];
  /** The cluster was read, and has no such object. */
  isAbsent?: boolean;
  /** A change to the program deletes the Pod before its successor is created. */
  replacedByProgram?: boolean;
  replaceOnChanges?: string[];
  deleteBeforeReplace?: boolean;
  hooks?: Partial<Record<HookKind, pulumi.ResourceHook>>;
}

const ANNOTATIONS = ["metadata", "annotations"];

/**
 * Providers up to 4.28 preview a replacement by applying the new Pod onto the old one, which the server refuses. They
 * skip that when an input is unknown. So a preview passes an unknown `status` under `ignoreChanges`: the engine drops
 * it from an update, where it would plan a change, and keeps it for the create of a replacement.
 */
function needsUnknownStatus({ object, partial }: GuardedResource, { isAbsent }: RegistrationPlan): boolean {
  return isPod(object) && !partial && Boolean(object.metadata.name) && !isAbsent;
}

export function applyPlan(
  resource: GuardedResource,
  plan: RegistrationPlan | undefined,
  isPreview: boolean,
): Pick<GuardedResource, "object" | "secrets" | "opts"> {
  if (plan === undefined) return resource;
  const { opts } = resource;
  const { liveValuesToKeep = [], ignoredPaths = [], hooks = {} } = plan;
  const status = isPreview && needsUnknownStatus(resource, plan) ? { status: UNKNOWN } : {};
  const object = { ...withLiveValues(resource.object, liveValuesToKeep), ...status };
  const declared = object.metadata.annotations;
  const annotations = typeof declared === "symbol" ? declared : { ...declared, ...plan.annotations };
  const usersOwn = opts.ignoreChanges ?? [];
  const suspended = usersOwn.filter((path) => mustBeSuspended(path, plan));
  const identity = suspended.includes("metadata") ? ["metadata.name", "metadata.namespace"] : [];
  const guardsOwn = [
    ...[...annotationsToIgnore(object, plan), ...ignoredPaths].map(formatLocation),
    ...identity,
    ...Object.keys(status),
  ];
  const append = <T>(list: T[] | undefined, hook: T | undefined): T[] | undefined =>
    hook ? [...(list ?? []), hook] : list;

  return {
    object: withValueAt(object, ANNOTATIONS, annotations),
    secrets: [...secretsAfter(resource, plan), ...secretAnnotations(resource, plan)],
    opts: {
      ignoreChanges: joinIgnoreChanges(usersOwn, suspended, guardsOwn),
      replaceOnChanges: [...(opts.replaceOnChanges ?? []), ...(plan.replaceOnChanges ?? [])],
      deleteBeforeReplace: opts.deleteBeforeReplace || plan.deleteBeforeReplace,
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

/** Whether a user's `ignoreChanges` path would undo a live value that is to be kept, or hide the guard's new token. */
function mustBeSuspended(path: string, { liveValuesToKeep = [], ignoredAnnotations }: RegistrationPlan): boolean {
  const [rule] = rulesFromIgnoreChanges([path]);
  if (rule === undefined) return false;
  const coversToken =
    ignoredAnnotations.length === 0 && path !== "*" && covers(rule.pattern, [...ANNOTATIONS, GUARD_ANNOTATIONS.token]);
  return coversToken || liveValuesToKeep.some((kept) => covers(rule.pattern, kept.path, kept.declaredAt));
}

function annotationsToIgnore(object: KubeObject, { annotations, ignoredAnnotations }: RegistrationPlan): Location[] {
  const declared = object.metadata.annotations;
  const ignored = ignoredAnnotations.filter((key) => key !== PATCH_FORCE || field(declared, key) === undefined);
  // Ignoring the keys one by one leaves `annotations: {}`, which the provider takes for a change to a custom resource.
  const wouldBeEmpty =
    Object.keys({ ...declared, ...annotations }).every((key) => ignored.includes(key)) &&
    (declared == null || isFields(declared));
  const whole = ignored.length > 0 && wouldBeEmpty && !isBuiltIn(object) && Boolean(object.metadata.name);
  return whole ? [ANNOTATIONS] : ignored.map((key) => [...ANNOTATIONS, key]);
}

/** The declaration with the live side of some differences copied into it. */
function withLiveValues(declared: KubeObject, differences: readonly Difference[]): KubeObject {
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

/**
 * Where the inputs are secret once live values are in them. Those can move list items, so a property that has both a
 * live value and a secret is secret as a whole.
 */
function secretsAfter({ object, secrets }: GuardedResource, plan: RegistrationPlan): Location[] {
  const { liveValuesToKeep = [], pastedSecrets = [] } = plan;
  const besideSecrets = liveValuesToKeep.filter(
    ({ declaredAt }) => isSecretData(object, declaredAt) || secrets.some(([top]) => top === declaredAt[0]),
  );
  // A map's keys do not move, and a secret `metadata` would hide the object's name.
  const placeOf = ({ declaredAt }: Difference): Location =>
    declaredAt.every((step) => typeof step === "string") ? declaredAt : declaredAt.slice(0, 1);
  return [...secrets, ...besideSecrets.map(({ declaredAt }) => declaredAt.slice(0, 1)), ...pastedSecrets.map(placeOf)];
}

/** The annotation `guard.plumbline/images` quotes the images, so it is secret if one of them is. */
function secretAnnotations({ secrets }: GuardedResource, { annotations }: RegistrationPlan): Location[] {
  const coversImage = ([top, list = "containers", , name = "image"]: Location): boolean =>
    top === "spec" && /containers$/i.test(String(list)) && name === "image";
  return GUARD_ANNOTATIONS.images in annotations && secrets.some(coversImage)
    ? [[...ANNOTATIONS, GUARD_ANNOTATIONS.images]]
    : [];
}
