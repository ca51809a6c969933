import type { Unwrap } from "@pulumi/pulumi";
import type { Fields } from "../../kube/object";
import type { MachineBootstrap, MachineRolloutStrategy, MachineTaint, NodeType } from "./args";
import { KEYS, reachesNode } from "./keys";

type Labels = Record<string, string>;
type Taint = Unwrap<MachineTaint>;

/** Cluster API's webhook adds a missing `v`, which would then differ from what was declared. */
export function kubernetesVersion(version: string | undefined): string | undefined {
  return version === undefined || version.startsWith("v") ? version : `v${version}`;
}

export function clusterApiBootstrap(bootstrap: Unwrap<MachineBootstrap> | undefined, defaultKind: string): Fields {
  if (bootstrap?.configRef === undefined) return { dataSecretName: bootstrap?.dataSecretName };
  const { apiGroup = "bootstrap.cluster.x-k8s.io", kind = defaultKind, name } = bootstrap.configRef;
  return { configRef: { apiGroup, kind, name } };
}

export function clusterApiTaint({ key, value, effect, propagation = "Always" }: Taint): Fields {
  // The schema refuses an empty value.
  return { key, value: value || undefined, effect, propagation };
}

export function openShiftTaint({ key, value, effect }: Taint): Fields {
  return { key, value: value || undefined, effect };
}

export function rollout(strategy: Unwrap<MachineRolloutStrategy> | undefined): Fields | undefined {
  if (strategy === undefined) return undefined;
  const { type = "RollingUpdate", maxSurge = 1, maxUnavailable = 0 } = strategy;
  return { strategy: type === "OnDelete" ? { type } : { type, rollingUpdate: { maxSurge, maxUnavailable } } };
}

export function infraLabel(infra: boolean | undefined): Labels {
  return infra ? { "node-role.kubernetes.io/infra": "" } : {};
}

export function openShiftRole({ nodeType, infra }: { nodeType?: NodeType; infra?: boolean }): Labels {
  const role = nodeType === "Master" ? "master" : infra ? "infra" : "worker";
  return { [KEYS.openshift.role]: role, [KEYS.openshift.type]: role };
}

/** A set with no machines has no Node from which the autoscaler could learn its labels and taints. */
export function scaleFromZeroHints(set: {
  min: number;
  labels?: Labels;
  taints?: Taint[];
  patterns?: string[];
}): Labels {
  if (set.min > 0) return {};
  const labels = Object.entries(set.labels ?? {})
    .filter(([key, value]) => value !== undefined && reachesNode(key, set.patterns))
    .map(([key, value]) => `${key}=${value}`)
    .sort();
  const taints = (set.taints ?? [])
    .filter(({ propagation }) => propagation !== "OnInitialization")
    .map(({ key, value = "", effect }) => `${key}=${value}:${effect}`);
  return {
    ...(labels.length > 0 && { "capacity.cluster-autoscaler.kubernetes.io/labels": labels.join(",") }),
    ...(taints.length > 0 && { "capacity.cluster-autoscaler.kubernetes.io/taints": taints.join(",") }),
  };
}
