import { HOOK_ANNOTATION } from "./helm-hooks";
import { field, textAt, withValueAt, type KubeObject, type ObjectRef } from "./object";

// What Helm 3 and Helm 4 write into objects. None of it needs Helm.

/** A release is known by its namespace and its name. */
export interface ReleaseId {
  namespace: string;
  name: string;
}

export const MANAGED_BY = ["metadata", "labels", "app.kubernetes.io/managed-by"] as const;
export const RELEASE_NAME = ["metadata", "annotations", "meta.helm.sh/release-name"] as const;
export const RELEASE_NAMESPACE = ["metadata", "annotations", "meta.helm.sh/release-namespace"] as const;
export const HOOK = ["metadata", "annotations", HOOK_ANNOTATION] as const;

/** The field managers of Helm, and of the common programs that have it built in. */
export const HELM_MANAGERS = [
  ...["helm", "helm.exe", "helm-controller"],
  ...["pulumi-resource-kubernetes*", "terraform-provider-helm*"],
];

/** Helm sets its marks as it writes an object, over the chart's own values. The stored manifest lacks them. */
export function withHelmMarks(object: KubeObject, { namespace, name }: ReleaseId): KubeObject {
  const labelled = withValueAt(object, MANAGED_BY, "Helm");
  return withValueAt(withValueAt(labelled, RELEASE_NAME, name), RELEASE_NAMESPACE, namespace);
}

/**
 * One null among an object's labels or annotations makes Helm 3.14 send none of them but its marks, where Helm 3.19
 * sends an empty text. The record does not say which it was, so the live object must.
 */
export function withoutDroppedMetadata(declared: KubeObject, live: KubeObject): KubeObject {
  return (["labels", "annotations"] as const).reduce((object, map) => {
    const isMark = (key: string): boolean => [MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE].some((at) => at[2] === key);
    const entries = Object.entries<unknown>(declared.metadata[map] ?? {});
    const own = entries.filter(([key]) => !isMark(key));
    const isDropped =
      own.some(([, value]) => value === null) && own.every(([key]) => field(live.metadata[map], key) === undefined);
    return isDropped
      ? withValueAt(object, ["metadata", map], Object.fromEntries(entries.filter(([key]) => isMark(key))))
      : object;
  }, declared);
}

/** The release that an object's marks name. */
export function releaseMarkedOn(object: KubeObject): ReleaseId | undefined {
  const [name, namespace] = [textAt(object, ...RELEASE_NAME), textAt(object, ...RELEASE_NAMESPACE)];
  return name && namespace ? { namespace, name } : undefined;
}

/** The release and the revision whose record an object is, by its labels and its name. */
export function recordedBy({ metadata }: KubeObject): { name: string; number: number } | undefined {
  const { name, version = "" } = metadata.labels ?? {};
  const isRecord = name && /^\d+$/.test(version) && metadata.name === `sh.helm.release.v1.${name}.v${version}`;
  return isRecord ? { name, number: Number(version) } : undefined;
}

export function isHelmHook(object: KubeObject): boolean {
  return textAt(object, ...HOOK) !== undefined;
}

/** `shop/web`. */
export function describeRelease({ namespace, name }: ReleaseId): string {
  return `${namespace}/${name}`;
}

/** A release as reports and ignore rules name it, which is as Pulumi's type does. */
export function releaseRef({ namespace, name }: ReleaseId): ObjectRef {
  return { apiVersion: "helm.sh/v3", kind: "Release", namespace, name };
}
