import { isBuiltIn, podSpecLocation } from "./kinds";
import { groupOf, type KindRef } from "./object";

/** The order in which objects can be created: what others need comes first. */
export const TIERS = [
  "crds",
  "namespaces",
  // What others refer to: a binding needs its role, a token Secret its ServiceAccount, a claim its class.
  "accounts",
  "configuration",
  // What Pods mount, or are reached through.
  "services",
  "other",
  "workloads",
  // A webhook or an APIService that comes before its server refuses everything after it.
  "webhooks",
] as const;

export type Tier = (typeof TIERS)[number];

const BUILT_IN_KINDS: Partial<Record<Tier, string[]>> = {
  crds: ["CustomResourceDefinition"],
  namespaces: ["Namespace"],
  accounts: ["ServiceAccount", "Role", "ClusterRole", "StorageClass", "PriorityClass"],
  configuration: ["RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret", "LimitRange", "ResourceQuota"],
  services: ["Service", "Ingress", "PersistentVolumeClaim", "PersistentVolume", "HorizontalPodAutoscaler"],
};
const WEBHOOK_GROUPS = ["admissionregistration.k8s.io", "apiregistration.k8s.io"];

export function tierOf(ref: KindRef): Tier {
  if (podSpecLocation(ref)) return "workloads";
  if (WEBHOOK_GROUPS.includes(groupOf(ref))) return "webhooks";
  return TIERS.find((tier) => isBuiltIn(ref) && BUILT_IN_KINDS[tier]?.includes(ref.kind)) ?? "other";
}
