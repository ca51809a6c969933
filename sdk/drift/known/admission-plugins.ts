import { isPod } from "../../kube/kinds";
import { computedIn, remembered } from "../../kube/lookup";
import { field, groupKind, isSameValue, listAt, textAt, valueAt, type KubeObject } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import { sameQuantity } from "../../kube/quantity";
import type { Difference } from "../compare/compare";

/** The objects that the built-in admission plugins read. Each is absent when it was not, or could not be, read. */
export interface RelatedObjects {
  limitRanges?: KubeObject[];
  serviceAccount?: KubeObject;
  /** Secrets that the Pod mounts where a token goes. */
  tokenSecrets?: KubeObject[];
  priorityClasses?: KubeObject[];
  runtimeClass?: KubeObject;
  storageClasses?: KubeObject[];
  ingressClasses?: KubeObject[];
  autoscalers?: KubeObject[];
  /** The claim that a volume is bound to. */
  claim?: KubeObject;
}

export const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
export const LIMIT_RANGER = "kubernetes.io/limit-ranger";

const caSource = (name: string, key: string): unknown => ({ configMap: { name, items: [{ key, path: key }] } });
const TOKEN_SOURCES = [
  { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
  caSource("kube-root-ca.crt", "ca.crt"),
  { downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] } },
];
const TOKEN_PROJECTIONS = [
  TOKEN_SOURCES,
  [...TOKEN_SOURCES, caSource("openshift-service-ca.crt", "service-ca.crt")],
].map((sources) => ({ defaultMode: 0o644, sources }));
const DEFAULT_TOLERATIONS = ["not-ready", "unreachable"].map((state) => ({
  key: `node.kubernetes.io/${state}`,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds: 300,
}));

const among = (candidates: readonly unknown[], value: unknown): boolean =>
  candidates.some((candidate) => isSameValue(candidate, value));

export function serviceAccountOf(pod: KubeObject): string {
  return textAt(pod, "spec", "serviceAccountName") ?? "default";
}

/** The name of the volume that the ServiceAccount plugin added, known by all its fields and not by its name alone. */
export function tokenVolumeOf(pod: KubeObject, related: RelatedObjects): string | undefined {
  return computedIn(tokenVolumes(pod), related.tokenSecrets, () => findTokenVolume(pod, related));
}

const tokenVolumes = remembered<KubeObject, Map<unknown, string | undefined>>(() => new Map());

function findTokenVolume(pod: KubeObject, related: RelatedObjects): string | undefined {
  if (valueAt(pod, ["spec", "automountServiceAccountToken"]) === false) return undefined;
  const legacy = (related.tokenSecrets ?? []).filter(
    ({ type, metadata }) =>
      type === "kubernetes.io/service-account-token" &&
      metadata.annotations?.["kubernetes.io/service-account.name"] === serviceAccountOf(pod),
  );
  const volume = listAt(pod, "spec", "volumes").find((candidate) => {
    const name = textAt(candidate, "name") ?? "";
    const projected = name.startsWith("kube-api-access-") ? TOKEN_PROJECTIONS : [];
    return among(
      [
        ...projected.map((projection) => ({ name, projected: projection })),
        ...legacy.map(({ metadata }) => ({ name, secret: { secretName: metadata.name, defaultMode: 0o644 } })),
      ],
      candidate,
    );
  });
  return textAt(volume, "name");
}

/** Which built-in admission plugin accounts for an addition, if one does. */
export function matchAdmissionPlugin(
  difference: Difference,
  declared: KubeObject,
  live: KubeObject,
  related: RelatedObjects,
): string | undefined {
  if (difference.change !== "added") return undefined;
  const fieldPath = fieldPathOf(difference.path);
  const value = difference.live;
  const defaultClass = (type: string, classes: KubeObject[] | undefined, key: string): string | undefined =>
    classes?.some(({ metadata }) => metadata.name === value && metadata.annotations?.[key] === "true")
      ? `default ${type} ${String(value)}`
      : undefined;

  if (fieldPath === "metadata.finalizers" && /^kubernetes\.io\/(pvc|pv|vac)-protection$/.test(String(value))) {
    return "protection of storage in use";
  }
  if (isPod(live)) return matchPodPlugin(difference, declared, live, related);
  switch (`${groupKind(live)} ${fieldPath}`) {
    case "PersistentVolumeClaim spec.storageClassName":
      return defaultClass("StorageClass", related.storageClasses, "storageclass.kubernetes.io/is-default-class");
    case "Ingress.networking.k8s.io spec.ingressClassName":
      return defaultClass("IngressClass", related.ingressClasses, "ingressclass.kubernetes.io/is-default-class");
    case "Node spec.taints":
      return among([{ key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }], value)
        ? "a new Node's taint"
        : undefined;
    default:
      return undefined;
  }
}

function matchPodPlugin(
  { path, live: value }: Difference,
  declared: KubeObject,
  pod: KubeObject,
  related: RelatedObjects,
): string | undefined {
  const fieldPath = fieldPathOf(path).replace(/^spec\.(init|ephemeral)Containers\./, "spec.containers.");
  const key = textAt(path, path.length - 1) ?? "";
  const when = (matches: boolean, reason: string): string | undefined => (matches ? reason : undefined);
  const runtimeClass = `RuntimeClass ${related.runtimeClass?.metadata.name}`;

  if (/^spec\.containers\.resources\.(limits|requests)\./.test(fieldPath)) {
    const source = path.at(-2) === "limits" ? "default" : "defaultRequest";
    const range = related.limitRanges?.find((candidate) =>
      listAt(candidate, "spec", "limits").some(
        (limit) => field(limit, "type") === "Container" && sameQuantity(valueAt(limit, [source, key]), value),
      ),
    );
    return range && `LimitRange ${range.metadata.name}`;
  }
  if (fieldPath.startsWith("spec.overhead.")) {
    return when(sameQuantity(valueAt(related.runtimeClass, ["overhead", "podFixed", key]), value), runtimeClass);
  }
  if (fieldPath.startsWith("spec.nodeSelector.")) {
    return when(valueAt(related.runtimeClass, ["scheduling", "nodeSelector", key]) === value, runtimeClass);
  }
  switch (fieldPath) {
    case `metadata.annotations.${LIMIT_RANGER}`:
      return when(String(value).startsWith("LimitRanger plugin set"), "the LimitRange plugin's note");
    case "spec.serviceAccountName":
      return when(value === "default", "the default ServiceAccount");
    case "spec.volumes": {
      const name = tokenVolumeOf(pod, related);
      return when(name !== undefined && field(value, "name") === name, "ServiceAccount token");
    }
    case "spec.containers.volumeMounts":
      return when(
        among([{ name: tokenVolumeOf(pod, related), mountPath: TOKEN_PATH, readOnly: true }], value),
        "ServiceAccount token",
      );
    case "spec.imagePullSecrets":
      return when(
        listAt(declared, "spec", "imagePullSecrets").length === 0 &&
          among(listAt(related.serviceAccount, "imagePullSecrets"), value),
        `pull secret of ServiceAccount ${serviceAccountOf(pod)}`,
      );
    case "spec.tolerations":
      return (
        when(among(DEFAULT_TOLERATIONS, value), "default toleration") ??
        when(among(listAt(related.runtimeClass, "scheduling", "tolerations"), value), runtimeClass)
      );
    case "spec.priorityClassName":
      return when(
        related.priorityClasses?.some((entry) => entry.globalDefault === true && entry.metadata.name === value) ===
          true,
        `default PriorityClass ${String(value)}`,
      );
    // The Priority plugin refuses any value but its own.
    case "spec.priority":
    case "spec.preemptionPolicy":
      return "the Pod's priority class";
    default:
      return undefined;
  }
}
