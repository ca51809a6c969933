import { MANAGED_BY } from "../../kube/helm";
import { field, textAt, valueAt, withValueAt, type KubeObject, type Location } from "../../kube/object";
import { AUTONAMED, PATCH_FORCE, PULUMI_MANAGERS } from "../../kube/pulumi-provider";
import { isForeign, managersOf, ownersOf, type FieldManager } from "../field-managers";
import { GUARD_ANNOTATIONS, GUARD_PREFIX } from "./annotations";

/** What a stack's state has of one Kubernetes resource. */
export interface StoredObject {
  /** As last written, unless a refresh, an import or an ignored field has put live values into them. */
  inputs: KubeObject;
  /** The object as the provider last saw it. */
  outputs: KubeObject;
  fieldManager?: string;
  /** Where the inputs are secret. */
  secrets?: Location[];
  /** The state does not have it yet: this run imports it. */
  isImporting?: boolean;
}

interface Annotation {
  key: string;
  value: string;
}

/** Who had written to the object when it was stored. */
export function storedManagers({ inputs, outputs, fieldManager }: StoredObject): FieldManager[] {
  return managersOf(inputs, outputs, { deployers: PULUMI_MANAGERS, fieldManager });
}

/** The fingerprint among a resource's stored inputs. */
export function storedFingerprint(stored: StoredObject): Annotation | undefined {
  const candidates = Object.entries(stored.inputs.metadata.annotations ?? {}).filter(([key]) =>
    key.startsWith(GUARD_ANNOTATIONS.declared),
  );
  if (candidates.length === 0) return undefined;
  const managers = storedManagers(stored);
  // An import brings in other resources' fingerprints, and a refresh the older one that `kubectl rollout undo` restores.
  // A copy of the whole object has the right one.
  const isOwn = (key: string): boolean => {
    const owners = ownersOf(managers, { path: ["metadata", "annotations", key], atomicFrom: Infinity });
    return owners.length === 0 || owners.some(({ role }) => role === "deployer") || managers.every(isForeign);
  };
  const [key, value] = candidates.find(([candidate]) => isOwn(candidate)) ?? [];
  return key === undefined ? undefined : { key, value: String(value) };
}

export function isOn(object: KubeObject, annotation: Annotation | undefined): boolean {
  return annotation !== undefined && textAt(object, "metadata", "annotations", annotation.key) === annotation.value;
}

/** The annotations in stored inputs that are the guard's, and not the program's. */
export function guardAnnotationsIn(inputs: KubeObject, declared: KubeObject): Record<string, string> {
  const entries = Object.entries(inputs.metadata.annotations ?? {});
  const isGuarded = entries.some(([key]) => key.startsWith(GUARD_PREFIX));
  const isGuards = ([key]: [string, string]): boolean =>
    isGuarded &&
    (key.startsWith(GUARD_PREFIX) || key === PATCH_FORCE) &&
    field(declared.metadata.annotations, key) === undefined;
  return Object.fromEntries(entries.filter(isGuards));
}

/** Stored inputs without what the provider adds to those of a program. */
export function withoutProvidersOwn(inputs: KubeObject, declared: KubeObject): KubeObject {
  const added = [
    ["metadata", "annotations", AUTONAMED],
    ...(valueAt(inputs, MANAGED_BY) === "pulumi" ? [MANAGED_BY] : []),
  ];
  return added
    .filter((at) => valueAt(inputs, at) !== undefined && valueAt(declared, at) === undefined)
    .reduce((rest, at) => withoutKey(rest, at), inputs);
}

/** Stored inputs without what the provider and the guard add to those of a program. */
export function programsPart(inputs: KubeObject, declared: KubeObject): KubeObject {
  return Object.keys(guardAnnotationsIn(inputs, declared)).reduce(
    (rest, key) => withoutKey(rest, ["metadata", "annotations", key]),
    withoutProvidersOwn(inputs, declared),
  );
}

/** Removes a map's key, and the map with its last. */
function withoutKey(object: KubeObject, at: readonly string[]): KubeObject {
  const isLast = Object.keys(valueAt(object, at.slice(0, -1)) ?? {}).length === 1;
  return withValueAt(object, isLast ? at.slice(0, -1) : at, undefined);
}
