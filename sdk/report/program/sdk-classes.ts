import { groupOf, type KindRef } from "../../kube/object";

/** The stable kinds that have a class in every supported version of `@pulumi/kubernetes`, by API version. */
export const SDK_KINDS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    v1: [
      ...["ConfigMap", "Endpoints", "Event", "LimitRange", "Namespace", "Node", "PersistentVolume"],
      ...["PersistentVolumeClaim", "Pod", "PodTemplate", "ReplicationController", "ResourceQuota", "Secret"],
      ...["Service", "ServiceAccount"],
    ],
    "admissionregistration.k8s.io/v1": [
      ...["MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"],
      ...["ValidatingWebhookConfiguration"],
    ],
    "apiextensions.k8s.io/v1": ["CustomResourceDefinition"],
    "apiregistration.k8s.io/v1": ["APIService"],
    "apps/v1": ["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"],
    "autoscaling/v1": ["HorizontalPodAutoscaler"],
    "autoscaling/v2": ["HorizontalPodAutoscaler"],
    "batch/v1": ["CronJob", "Job"],
    "certificates.k8s.io/v1": ["CertificateSigningRequest"],
    "coordination.k8s.io/v1": ["Lease"],
    "discovery.k8s.io/v1": ["EndpointSlice"],
    "events.k8s.io/v1": ["Event"],
    "flowcontrol.apiserver.k8s.io/v1": ["FlowSchema", "PriorityLevelConfiguration"],
    "networking.k8s.io/v1": ["IPAddress", "Ingress", "IngressClass", "NetworkPolicy", "ServiceCIDR"],
    "node.k8s.io/v1": ["RuntimeClass"],
    "policy/v1": ["PodDisruptionBudget"],
    "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
    "resource.k8s.io/v1": ["DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"],
    "scheduling.k8s.io/v1": ["PriorityClass"],
    "storage.k8s.io/v1": [
      ...["CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
    ],
  }),
);

/** Such as `apps.v1.Deployment`. Any other kind is a `CustomResource`, which has the type token that its class would. */
export function sdkClassOf(ref: KindRef): string | undefined {
  if (!SDK_KINDS.get(ref.apiVersion)?.includes(ref.kind)) return undefined;
  // A built-in group's module has the first part of its name.
  return `${groupOf(ref).split(".")[0] || "core"}.${ref.apiVersion.split("/").at(-1)}.${ref.kind}`;
}
