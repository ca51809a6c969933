import { groupKind, groupOf, type KindRef } from "../../kube/object";
import { pluralOf } from "../../validation/names";

export const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
export const APPLICATION = { apiVersion: "app.k8s.io/v1beta1", kind: "Application" };
export const APPLICATION_CRD = "applications.app.k8s.io";

/** Each built-in API group, with the kinds in it that have no namespace. */
const CLUSTER_SCOPED = new Map(
  Object.entries<string[]>({
    "": ["ComponentStatus", "Namespace", "Node", "PersistentVolume"],
    "admissionregistration.k8s.io": [
      "MutatingAdmissionPolicy",
      "MutatingAdmissionPolicyBinding",
      "MutatingWebhookConfiguration",
      "ValidatingAdmissionPolicy",
      "ValidatingAdmissionPolicyBinding",
      "ValidatingWebhookConfiguration",
    ],
    "apiextensions.k8s.io": ["CustomResourceDefinition"],
    "apiregistration.k8s.io": ["APIService"],
    apps: [],
    "authentication.k8s.io": ["SelfSubjectReview", "TokenReview"],
    "authorization.k8s.io": ["SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"],
    autoscaling: [],
    batch: [],
    "certificates.k8s.io": ["CertificateSigningRequest", "ClusterTrustBundle", "Signer"],
    "coordination.k8s.io": [],
    "discovery.k8s.io": [],
    "events.k8s.io": [],
    "flowcontrol.apiserver.k8s.io": ["FlowSchema", "PriorityLevelConfiguration"],
    "networking.k8s.io": ["IngressClass", "IPAddress", "ServiceCIDR"],
    "node.k8s.io": ["RuntimeClass"],
    policy: [],
    "rbac.authorization.k8s.io": ["ClusterRole", "ClusterRoleBinding"],
    "resource.k8s.io": ["DeviceClass", "DeviceTaintRule", "ResourceSlice"],
    "scheduling.k8s.io": ["PriorityClass"],
    "storage.k8s.io": ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
  }),
);

/** Whether a built-in kind has a namespace. Undefined for a custom kind. */
export function isBuiltInNamespaced(ref: KindRef): boolean | undefined {
  const clusterScoped = CLUSTER_SCOPED.get(groupOf(ref));
  return clusterScoped && !clusterScoped.includes(ref.kind);
}

/** A resource as RBAC rules name it. */
export interface GroupResource {
  group: string;
  plural: string;
}

export function builtInClusterResources(): GroupResource[] {
  return [...CLUSTER_SCOPED].flatMap(([group, kinds]) => kinds.map((kind) => ({ group, plural: pluralOf(kind) })));
}

export function isCrd(ref: KindRef): boolean {
  return groupKind(ref) === groupKind(CRD);
}

/** The kinds that an operator runs as. */
export function isWorkload(ref: KindRef): boolean {
  return ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"].includes(groupKind(ref));
}

/** The kinds whose deletion takes a user's data with it. */
export function containsData(ref: KindRef): boolean {
  return ["Namespace", "PersistentVolumeClaim", "PersistentVolume"].includes(groupKind(ref));
}

/** The order of creation. Each stage waits for all before it, and removal goes the other way. */
export const OPERATOR_STAGES = ["crds", "namespaces", "accounts", "configuration", "workloads", "webhooks"] as const;
export const RESOURCE_STAGES = ["resourceAccounts", "resourceConfiguration", "resources"] as const;
export type Stage = (typeof OPERATOR_STAGES)[number] | (typeof RESOURCE_STAGES)[number];

/** What others refer to: a binding needs its role, a token Secret its account, a claim its class. */
const ACCOUNTS = ["ServiceAccount", "Role", "ClusterRole", "StorageClass", "PriorityClass"];
const CONFIGURATION = ["RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret", "LimitRange", "ResourceQuota"];
/** The provider waits for a Service's endpoints and a claim's volume, which may come only with the Pods. */
const WITH_WORKLOADS = [
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"],
  ...["Service", "Ingress", "PersistentVolumeClaim", "PersistentVolume", "HorizontalPodAutoscaler"],
];
const CALLS_WORKLOADS = ["admissionregistration.k8s.io", "apiregistration.k8s.io"];

/** @param managed whether the object is one of `resources`, or of a kind that the operator serves */
export function stageOf(ref: KindRef, managed: boolean): Stage {
  const kind = isBuiltInNamespaced(ref) === undefined ? "" : ref.kind;
  if (isCrd(ref)) return "crds";
  if (kind === "Namespace") return "namespaces";
  if (ACCOUNTS.includes(kind)) return managed ? "resourceAccounts" : "accounts";
  // A finalizer often needs the credentials in a Secret, so these outlive the resources beside them.
  if (managed) return CONFIGURATION.includes(kind) ? "resourceConfiguration" : "resources";
  if (CALLS_WORKLOADS.includes(groupOf(ref))) return "webhooks";
  return WITH_WORKLOADS.includes(kind) ? "workloads" : "configuration";
}
