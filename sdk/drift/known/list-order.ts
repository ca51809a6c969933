import { isBuiltIn } from "../../kube/kinds";
import { groupKind, type KindRef } from "../../kube/object";
import type { Schema } from "../../kube/schema";

/** Merged by key, and yet read in order. */
const ORDERED_BY_KEY = new Set(["env", "initContainers"]);

// The schema calls these atomic, but nothing reads them in order.
const UNORDERED_ANYWHERE = new Set([
  ...["tolerations", "matchExpressions", "matchFields", "nodeSelectorTerms", "imagePullSecrets", "accessModes"],
  ...["requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"],
  ...["finalizers", "ownerReferences"],
]);
const UNORDERED_BUILT_IN = new Set([
  ...["rules", "subjects", "metrics", "policies", "verbs", "apiGroups", "apiVersions", "resources", "resourceNames"],
  ...["nonResourceURLs", "operations", "resourceRules", "excludeResourceRules", "nonResourceRules", "namespaces"],
  ...["clusterRoleSelectors", "values", "add", "drop", "supplementalGroups", "sysctls", "readinessGates", "taints"],
  ...["ingress", "egress", "from", "to", "ports", "except", "policyTypes", "externalIPs", "loadBalancerSourceRanges"],
  ...["hosts", "tls", "scopes", "subsets", "addresses", "notReadyAddresses", "endpoints", "resizePolicy", "items"],
  ...["required", "enum", "shortNames", "categories", "versions", "matchLabelKeys", "mismatchLabelKeys", "hostnames"],
  ...["allowedTopologies", "matchLabelExpressions", "volumeClaimTemplates", "limits"],
]);
/** The first rule that matches wins. */
const ORDERED_PATHS = ["podFailurePolicy.rules", "successPolicy.rules"];

export function orderMatters(ref: KindRef, fieldPath: string, schema: Schema): boolean {
  const name = fieldPath.slice(fieldPath.lastIndexOf(".") + 1);
  if (fieldPath === "webhooks") return groupKind(ref) === "MutatingWebhookConfiguration.admissionregistration.k8s.io";
  if (schema.listKeys) return ORDERED_BY_KEY.has(name);
  if (schema.isSet || UNORDERED_ANYWHERE.has(name)) return false;
  return !isBuiltIn(ref) || !UNORDERED_BUILT_IN.has(name) || ORDERED_PATHS.some((end) => fieldPath.endsWith(end));
}
