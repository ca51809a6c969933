import { randomBytes } from "node:crypto";
import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { Snapshot } from "../cluster/snapshot";
import {
  LIMIT_RANGER,
  serviceAccountOf,
  TOKEN_PATH,
  tokenVolumeOf,
  type RelatedObjects,
} from "../drift/known/admission-plugins";
import { CRD, isPod } from "../kube/kinds";
import { field, groupKind, listAt, textAt, valueAt, withValueAt, type KindRef, type KubeObject } from "../kube/object";
import { unknownLocations } from "../kube/unknown";
import { exceedsQuotaAlone } from "../limits/quota";

/** What a dry run gave: the object as the server would store it, or why there is none. */
export type DryRun =
  | { admitted: KubeObject }
  | {
      noDryRun: string;
      /** The server's answer, if a real create would get it too. */
      rejection?: string;
      /** What the answer comes from, if it is not the object itself. */
      cause?: "permission" | "quota" | "outage";
    };

const core = (kind: string): KindRef => ({ apiVersion: "v1", kind });

/** Evidence is optional, so being forbidden to read it is no error. Any other failure is one. */
async function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}

export function readLimitRanges(snapshot: Snapshot, namespace: string | undefined): Promise<KubeObject[] | undefined> {
  return unlessForbidden(snapshot.list(core("LimitRange"), namespace));
}

/** The facts that name the source of a clean Pod's additions. They cost one list a namespace, and only where used. */
export async function readRelatedForReasons(snapshot: Snapshot, live: KubeObject): Promise<RelatedObjects> {
  const limited = isPod(live) && live.metadata.annotations?.[LIMIT_RANGER] !== undefined;
  return limited ? { limitRanges: await readLimitRanges(snapshot, live.metadata.namespace) } : {};
}

/** What the built-in admission plugins would read for this object, and the autoscalers beside it. */
export async function readRelated(snapshot: Snapshot, live: KubeObject): Promise<RelatedObjects> {
  const { namespace } = live.metadata;
  const list = (apiVersion: string, kind: string, within?: string): Promise<KubeObject[] | undefined> =>
    unlessForbidden(snapshot.list({ apiVersion, kind }, within));
  switch (groupKind(live)) {
    case "Pod":
      return relatedToPod(snapshot, live);
    case "PersistentVolumeClaim":
      return { storageClasses: await list("storage.k8s.io/v1", "StorageClass") };
    case "PersistentVolume": {
      const [within, name] = ["namespace", "name"].map((part) => textAt(live, "spec", "claimRef", part));
      if (name === undefined) return {};
      return {
        location: await unlessForbidden(snapshot.get({ ...core("PersistentVolumeClaim"), namespace: within, name })),
      };
    }
    case "Ingress.networking.k8s.io":
      return { ingressClasses: await list("networking.k8s.io/v1", "IngressClass") };
    default:
      if (namespace === undefined || field(live.spec, "replicas") === undefined) return {};
      return { autoscalers: await list("autoscaling/v2", "HorizontalPodAutoscaler", namespace) };
  }
}

async function relatedToPod(snapshot: Snapshot, pod: KubeObject): Promise<RelatedObjects> {
  const { namespace } = pod.metadata;
  const get = async (kind: KindRef, name: string | undefined, within?: string): Promise<KubeObject | undefined> =>
    name === undefined ? undefined : unlessForbidden(snapshot.get({ ...kind, namespace: within, name }));
  const mounts = listAt(pod, "spec", "containers").flatMap((container) => listAt(container, "volumeMounts"));
  const tokenMount = textAt(
    mounts.find((mount) => field(mount, "mountPath") === TOKEN_PATH),
    "name",
  );
  const tokenVolume = listAt(pod, "spec", "volumes").find((volume) => field(volume, "name") === tokenMount);
  const [limitRanges, serviceAccount, tokenSecret, runtimeClass, priorityClass] = await Promise.all([
    readLimitRanges(snapshot, namespace),
    get(core("ServiceAccount"), serviceAccountOf(pod), namespace),
    get(core("Secret"), textAt(tokenVolume, "secret", "secretName"), namespace),
    get({ apiVersion: "node.k8s.io/v1", kind: "RuntimeClass" }, textAt(pod, "spec", "runtimeClassName")),
    get({ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" }, textAt(pod, "spec", "priorityClassName")),
  ]);
  return {
    limitRanges,
    serviceAccount,
    runtimeClass,
    tokenSecrets: tokenSecret && [tokenSecret],
    priorityClasses: priorityClass && [priorityClass],
  };
}

/**
 * Asks what the server would make of a declaration. It is a dry-run create under another name, since a dry-run update
 * would keep the very additions that are in question.
 */
export async function dryRunCreate(cluster: Cluster, declared: KubeObject, live: KubeObject): Promise<DryRun> {
  if (unknownLocations(declared).length > 0) return { noDryRun: "some values are not known yet" };
  if ([CRD, "APIService.apiregistration.k8s.io"].includes(groupKind(declared))) {
    return { noDryRun: `a ${declared.kind} cannot be tried under another name` };
  }
  const name = live.metadata.name ?? "";
  // As long as the real name where it can be, so that limits on length give the same answer.
  const alias = `${name.slice(0, Math.max(1, name.length - 8))}${randomBytes(4).toString("hex")}`;
  let admitted: KubeObject;
  try {
    admitted = await cluster.create(withoutAllocations(withValueAt(declared, ["metadata", "name"], alias)), {
      dryRun: true,
    });
  } catch (error) {
    if (!hasStatus(error, 400, 403, 404, 405, 409, 422) && !/webhook/.test(String(error))) throw error;
    const rejection = (error instanceof Error ? error.message : String(error)).replaceAll(alias, name);
    return refusal(rejection, live);
  }
  const renames = [
    [alias, name],
    [admitted.metadata.uid, live.metadata.uid],
    [tokenVolumeOf(admitted, {}), tokenVolumeOf(live, {})],
  ];
  const text = renames.reduce(
    (json, [from, to]) => (from && to ? json.replaceAll(from, () => JSON.stringify(to).slice(1, -1)) : json),
    JSON.stringify(admitted),
  );
  return { admitted: withAllocations(JSON.parse(text) as KubeObject, declared) };
}

function refusal(rejection: string, live: KubeObject): DryRun {
  if (/ cannot create resource /.test(rejection)) {
    return { noDryRun: "these credentials may not create it", rejection, cause: "permission" };
  }
  const noDryRun = "the server refused one";
  // The object itself still holds its share of a quota, and some webhooks refuse every dry run.
  if (/exceeded quota/.test(rejection)) {
    return exceedsQuotaAlone(rejection, live) ? { noDryRun, rejection, cause: "quota" } : { noDryRun };
  }
  if (/does not support dry run/.test(rejection)) return { noDryRun };
  return { noDryRun, rejection, cause: /failed calling webhook/.test(rejection) ? "outage" : undefined };
}

/** A Service's own address and ports are taken, by itself. A dry run's own allocations say nothing either. */
function allocationsOf(service: KubeObject): (string | number)[][] {
  if (groupKind(service) !== "Service") return [];
  const addresses = textAt(service, "spec", "clusterIP") === "None" ? [] : ["clusterIP", "clusterIPs"];
  return [
    ...[...addresses, "healthCheckNodePort"].map((name) => ["spec", name]),
    ...listAt(service, "spec", "ports").map((_, index) => ["spec", "ports", index, "nodePort"]),
  ];
}

function withoutAllocations(declared: KubeObject): KubeObject {
  return allocationsOf(declared).reduce((rest, location) => withValueAt(rest, location, undefined), declared);
}

function withAllocations(admitted: KubeObject, declared: KubeObject): KubeObject {
  return allocationsOf(declared).reduce(
    (rest, location) => withValueAt(rest, location, valueAt(declared, location) || undefined),
    admitted,
  );
}
