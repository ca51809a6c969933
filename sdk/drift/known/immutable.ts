import { isPod } from "../../kube/kinds";
import { field, groupKind, type KubeObject } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import { compareQuantities, parseQuantity } from "../../kube/quantity";
import type { Difference } from "../compare/compare";

const SELECTOR = ["spec.selector"];

/** What the server refuses to update, by the start of the field path. */
const IMMUTABLE: Record<string, string[]> = {
  "Deployment.apps": SELECTOR,
  "DaemonSet.apps": SELECTOR,
  "ReplicaSet.apps": SELECTOR,
  "StatefulSet.apps": [...SELECTOR, "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
  "Job.batch": [...SELECTOR, "spec.template", "spec.completions", "spec.completionMode", "spec.podFailurePolicy"],
  Service: ["spec.clusterIP", "spec.loadBalancerClass"],
  Secret: ["type"],
  ResourceQuota: ["spec.scopes"],
  PersistentVolumeClaim: [
    ...SELECTOR,
    ...["accessModes", "storageClassName", "volumeMode", "volumeName", "dataSource", "dataSourceRef"].map(
      (name) => `spec.${name}`,
    ),
  ],
  "RoleBinding.rbac.authorization.k8s.io": ["roleRef"],
  "ClusterRoleBinding.rbac.authorization.k8s.io": ["roleRef"],
  "StorageClass.storage.k8s.io": ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
  "PriorityClass.scheduling.k8s.io": ["value", "preemptionPolicy"],
  "IngressClass.networking.k8s.io": ["spec.controller"],
  "RuntimeClass.node.k8s.io": ["handler"],
};

/** Whether the server would refuse an update that puts the declared value in the live one's place. */
export function isImmutable(difference: Difference, live: KubeObject): boolean {
  const fieldPath = fieldPathOf(difference.path);
  const kind = groupKind(live);
  if (fieldPath.startsWith("metadata.")) return false;
  if (isPod(live)) return !podAllows(difference, fieldPath);
  if ((kind === "ConfigMap" || kind === "Secret") && live.immutable === true) return true;
  if (kind === "PersistentVolumeClaim" && fieldPath === "spec.resources.requests.storage") {
    const [wanted, found] = [parseQuantity(difference.declared), parseQuantity(difference.live)];
    return wanted !== undefined && found !== undefined && compareQuantities(wanted, found) < 0;
  }
  const starts = (field(IMMUTABLE, kind) ?? []) as string[];
  return starts.some((start) => `${fieldPath}.`.startsWith(`${start}.`));
}

export function isImageChange({ change, path }: Difference): boolean {
  return change === "changed" && /^spec\.(containers|initContainers)\.image$/.test(fieldPathOf(path));
}

function podAllows(difference: Difference, fieldPath: string): boolean {
  const { change, declared, live } = difference;
  switch (fieldPath) {
    case "spec.activeDeadlineSeconds":
      return change === "removed" || (change === "changed" && Number(declared) < Number(live));
    case "spec.tolerations":
      return change === "removed";
    case "spec.tolerations.tolerationSeconds":
      return true;
    default:
      return isImageChange(difference);
  }
}
