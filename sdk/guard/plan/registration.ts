import { isDeepStrictEqual } from "node:util";
import { rulesFromIgnoreChanges } from "../../drift/ignore-rules";
import { restore, type Undo } from "../../drift/repair/undo";
import { GUARD_ANNOTATIONS } from "../../drift/stored/annotations";
import { joinIgnoreChanges } from "../../drift/stored/ignore-changes";
import { withValuesAt } from "../../kube/draft";
import { isSecretData } from "../../kube/kinds";
import { listAt, withValueAt, type KubeObject, type Location } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { covers } from "../../kube/path-pattern";
import type { LiveValue, Plan } from "./situation";

/** The inputs and options of a resource, as far as the guard changes them. */
interface Registration {
  object: KubeObject;
  secrets: Location[];
  opts: { ignoreChanges?: string[]; replaceOnChanges?: string[]; deleteBeforeReplace?: boolean; hideDiffs?: string[] };
}

interface Circumstances {
  isPreview: boolean;
  /** Those of the plan's live values that contain a secret of the run. */
  pastedSecrets?: readonly LiveValue[];
}

const ANNOTATIONS = ["metadata", "annotations"];

/** The registration that carries a plan out. */
export function applyPlan(registration: Registration, plan: Plan, circumstances: Circumstances): Registration {
  const { opts } = registration;
  const { liveValues = [], ignored = [], hidden = [] } = plan;
  const object = {
    ...withLiveValues(registration.object, liveValues),
    ...(circumstances.isPreview && plan.previewInputs),
  };
  const declared = object.metadata.annotations;
  // An import stores `annotations: {}`. The engine remarks on each ignored annotation whose map is only stored.
  const ignoresAnnotations = ignored.some((at) => isDeepStrictEqual(at, ANNOTATIONS));
  const addsAnnotations =
    typeof declared !== "symbol" && (Object.keys(plan.annotations).length > 0 || ignoresAnnotations);
  const usersOwn = opts.ignoreChanges ?? [];
  const suspended = usersOwn.filter((path) => mustBeSuspended(path, plan));
  const identity = suspended.some((path) => path === "metadata" || path === "*")
    ? ["metadata.name", "metadata.namespace"]
    : [];

  return {
    object: addsAnnotations ? withValueAt(object, ANNOTATIONS, { ...declared, ...plan.annotations }) : object,
    secrets: [...secretsAfter(registration, liveValues, circumstances), ...secretAnnotations(registration, plan)],
    opts: {
      ignoreChanges: joinIgnoreChanges(
        usersOwn,
        suspended,
        [...ignored.map(formatLocation), ...identity],
        plan.declaredValues,
      ),
      replaceOnChanges: plan.replaceOnChanges ?? opts.replaceOnChanges,
      deleteBeforeReplace: opts.deleteBeforeReplace || plan.deleteBeforeReplace,
      hideDiffs: [...(opts.hideDiffs ?? []), ...hidden.map((key) => formatLocation([...ANNOTATIONS, key]))],
    },
  };
}

/** Whether a user's `ignoreChanges` path would undo a live value that is to be kept, or hide the guard's annotations. */
function mustBeSuspended(path: string, { step, liveValues = [] }: Plan): boolean {
  const [rule] = rulesFromIgnoreChanges([path]);
  if (rule === undefined) return false;
  const writes = step !== "same" && step !== "create";
  const hidesAnnotations = writes && covers(rule.pattern, [...ANNOTATIONS, GUARD_ANNOTATIONS.undoes]);
  return hidesAnnotations || liveValues.some((kept) => covers(rule.pattern, kept.path, kept.declaredAt));
}

/** The declaration with the live side of some differences copied into it. */
function withLiveValues(declared: KubeObject, differences: readonly LiveValue[]): KubeObject {
  const undos = differences.map(({ change, live, declaredAt, liveAt, follows }): Undo => {
    const list = declaredAt.slice(0, -1);
    // An apply of an atomic list in another order than the live one conflicts with its owner.
    const place = declaredAt.at(-1) === -1 ? [...list, follows ?? listAt(declared, ...list).length - 1] : declaredAt;
    const opposite = change === "added" ? "removed" : change === "removed" ? "added" : "changed";
    return { change: opposite, declared: live, declaredAt: liveAt, liveAt: place };
  });
  const secretKeys = differences
    .filter(({ declaredAt }) => isSecretData(declared, declaredAt))
    .map(({ declaredAt }) => String(declaredAt[1]));
  const object = withValuesAt(
    restore(declared, declared, undos),
    secretKeys.map((key) => [["stringData", key], undefined]),
  );
  // The provider would replace the Secret for a `stringData: {}` that is left over.
  const isEmptied = secretKeys.length > 0 && isDeepStrictEqual(object.stringData, {});
  return isEmptied ? withValueAt(object, ["stringData"], undefined) : object;
}

/**
 * Where the inputs are secret once live values are in them. Those can move list items, so a property that has both a
 * live value and a secret is secret as a whole.
 */
function secretsAfter(
  { object, secrets }: Registration,
  liveValues: readonly LiveValue[],
  { pastedSecrets = [] }: Circumstances,
): Location[] {
  const withSecrets = new Set(secrets.map(([top]) => top));
  const besideSecrets = liveValues.filter(
    ({ declaredAt }) => isSecretData(object, declaredAt) || withSecrets.has(declaredAt[0]),
  );
  // A map's keys do not move, and a secret `metadata` would hide the object's name.
  const placeOf = ({ declaredAt }: LiveValue): Location =>
    declaredAt.every((step) => typeof step === "string") ? declaredAt : declaredAt.slice(0, 1);
  return [...secrets, ...besideSecrets.map(({ declaredAt }) => declaredAt.slice(0, 1)), ...pastedSecrets.map(placeOf)];
}

/** The annotation `guard.plumbline/images` quotes the images, so it is secret if one of them is. */
function secretAnnotations({ secrets }: Registration, { annotations }: Plan): Location[] {
  const coversImage = ([top, list = "containers", , name = "image"]: Location): boolean =>
    top === "spec" && /containers$/i.test(String(list)) && name === "image";
  return GUARD_ANNOTATIONS.images in annotations && secrets.some(coversImage)
    ? [[...ANNOTATIONS, GUARD_ANNOTATIONS.images]]
    : [];
}
