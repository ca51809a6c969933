import { unlessForbidden } from "../cluster/errors";
import type { Snapshot } from "../cluster/snapshot";
import { LIMIT_RANGER, serviceAccountOf, TOKEN_PATH, type RelatedObjects } from "../drift/known/admission-plugins";
import { isPod } from "../kube/kinds";
import { field, groupKind, listAt, textAt, type KindRef, type KubeObject } from "../kube/object";
import { readLimitRanges } from "./limit-ranges";

const core = (kind: string): KindRef => ({ apiVersion: "v1", kind });

/**
 * The LimitRanges, so that `--explain` can name the one behind a Pod's default. Read only for a Pod that has such
 * defaults.
 */
export async function readRelatedForReasons(snapshot: Snapshot, live: KubeObject): Promise<RelatedObjects> {
  const limited = isPod(live) && live.metadata.annotations?.[LIMIT_RANGER] !== undefined;
  return limited ? { limitRanges: (await readLimitRanges(snapshot, live.metadata.namespace)).ranges } : {};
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
        claim: await unlessForbidden(snapshot.get({ ...core("PersistentVolumeClaim"), namespace: within, name })),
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
  const [{ ranges: limitRanges }, serviceAccount, tokenSecret, runtimeClass, priorityClass] = await Promise.all([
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
