import { isPod, isSecretKind } from "../kube/kinds";
import {
  field,
  groupKind,
  isFields,
  LAST_APPLIED,
  listAt,
  textAt,
  withValueAt,
  type KubeObject,
  type Location,
} from "../kube/object";
import { GUARD_ANNOTATIONS } from "./stored/annotations";

/** Set by the server, so they are no part of a declaration even when it was exported from a cluster. */
const SERVER_METADATA = [
  ...["uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"],
  ...["managedFields", "selfLink"],
];

export function withoutServerFields(object: KubeObject): KubeObject {
  const isServers = (name: string): boolean => SERVER_METADATA.includes(name);
  const metadata = Object.keys(object.metadata).some(isServers)
    ? Object.fromEntries(Object.entries(object.metadata).filter(([name]) => !isServers(name)))
    : { ...object.metadata };
  const bare = withValueAt({ ...object, metadata }, ["status"], undefined);
  return field(bare.metadata.annotations, LAST_APPLIED) === undefined
    ? bare
    : withValueAt(bare, ["metadata", "annotations", LAST_APPLIED], undefined);
}

/** A declaration in the form that the server stores, with its secret places moved to match. */
export function normalize(
  object: KubeObject,
  secrets: readonly Location[],
): { declared: KubeObject; secrets: Location[] } {
  let declared = withImagesChangedInPlace(withoutServerFields(object));
  if (!isSecretKind(declared)) return { declared, secrets: [...secrets] };
  const { stringData, data } = declared;
  if (isFields(stringData) && (data == null || isFields(data))) {
    const encoded = Object.entries(stringData).map(([key, value]) => [
      key,
      typeof value === "string" ? Buffer.from(value).toString("base64") : value,
    ]);
    declared = { ...declared, data: { ...data, ...Object.fromEntries(encoded) } };
  } else if (typeof stringData === "symbol") {
    declared = { ...declared, data: stringData };
  }
  declared = withValueAt(declared, ["stringData"], undefined);
  if (isFields(declared.data)) {
    // The server accepts base64 that is wrapped over lines, and stores it on one.
    const joined = Object.entries(declared.data).map(([key, value]) => [
      key,
      typeof value === "string" ? value.replace(/[\r\n]/g, "") : value,
    ]);
    declared = { ...declared, data: Object.fromEntries(joined) };
  }
  return { declared, secrets: [...secrets.filter(([top]) => top !== "data" && top !== "stringData"), ["data"]] };
}

interface ImageChange {
  container: string;
  from: string;
  to: string;
}

export function formatImageChanges(changes: readonly ImageChange[]): string {
  return changes.map(({ container, from, to }) => `${container}: ${from} => ${to}`).join(", ");
}

function withImagesChangedInPlace(pod: KubeObject): KubeObject {
  const annotation = field(pod.metadata.annotations, GUARD_ANNOTATIONS.images);
  let result = pod;
  for (const [, container, from, to] of typeof annotation === "string"
    ? annotation.matchAll(/([\w-]+): (\S+) => ([^\s,]+)/g)
    : []) {
    for (const list of ["containers", "initContainers"]) {
      const index = listAt(pod, "spec", list).findIndex(
        (item) => field(item, "name") === container && field(item, "image") === from,
      );
      if (index >= 0) result = withValueAt(result, ["spec", list, index, "image"], to);
    }
  }
  return result;
}

/** Why an absent object is meant to be gone, if it is. Creating it again would run it again. */
export function expectedToVanish(declared: KubeObject): string | undefined {
  const annotation = (key: string): string | undefined => textAt(declared, "metadata", "annotations", key);
  const hook = annotation("helm.sh/hook") ?? annotation("argocd.argoproj.io/hook");
  const policy = annotation("helm.sh/hook-delete-policy") ?? annotation("argocd.argoproj.io/hook-delete-policy");
  const runs = groupKind(declared) === "Job.batch" || isPod(declared);
  // Any other hook stays, unless its policy removes it or its event has not come.
  if (hook !== undefined && (runs || /succeeded/i.test(policy ?? "") || !/install|sync/i.test(hook))) {
    return "a hook, which lasts only while it runs";
  }
  const hasTtl = groupKind(declared) === "Job.batch" && field(declared.spec, "ttlSecondsAfterFinished") != null;
  return hasTtl ? "a finished Job that its TTL removed" : undefined;
}
