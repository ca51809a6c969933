import { field, type KindRef } from "./object";
import { compareText } from "./text-order";

// Helm's annotations for hooks, read as Helm 3 and Helm 4 read them.

export const HOOK_ANNOTATION = "helm.sh/hook";
const HOOK_WEIGHT = "helm.sh/hook-weight";
export const RESOURCE_POLICY = "helm.sh/resource-policy";

export type HelmOperation = "install" | "upgrade";
export type HookPhase = "pre" | "post";

export interface HelmHook {
  /** Such as `pre-install`, as the annotation lists them. */
  events: string[];
  weight: number;
}

const KNOWN_EVENT = /^((pre|post)-(install|upgrade|rollback|delete)|test|test-success)$/;

/** Undefined for an object that is no hook. */
export function helmHookOf(annotations: unknown): HelmHook | undefined {
  const events = field(annotations, HOOK_ANNOTATION);
  if (typeof events !== "string") return undefined;
  const weight = field(annotations, HOOK_WEIGHT);
  return {
    events: events.split(",").map((event) => event.trim().toLowerCase()),
    // Helm trims no space here, and takes what it cannot read for 0.
    weight: typeof weight === "string" && /^[+-]?\d+$/.test(weight) ? Number(weight) : 0,
  };
}

/** When an operation runs a hook. Helm passes over a hook that lists any event that it does not know. */
export function phasesOf({ events }: HelmHook, operation: HelmOperation): HookPhase[] {
  if (!events.every((event) => KNOWN_EVENT.test(event))) return [];
  return (["pre", "post"] as const).filter((phase) => events.includes(`${phase}-${operation}`));
}

/** Whether an install or an upgrade runs it. */
export function isDeploying(hook: HelmHook): boolean {
  return phasesOf(hook, "install").length + phasesOf(hook, "upgrade").length > 0;
}

/** Whether Helm leaves an object in place when it is removed. */
export function isKept(annotations: unknown): boolean {
  const policy = field(annotations, RESOURCE_POLICY);
  return typeof policy === "string" && policy.trim().toLowerCase() === "keep";
}

/** The order in which Helm installs kinds. Any other comes after these, by its name. */
const KINDS = [
  ...["PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodDisruptionBudget"],
  ...["ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim"],
  ...["CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet"],
  ...["Pod", "ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job"],
  ...["CronJob", "IngressClass", "Ingress", "APIService"],
];

export interface RankedHook extends Pick<KindRef, "kind"> {
  name: string;
  weight: number;
}

/** The order of the hooks of one phase: by weight, then by name, then by kind. */
export function compareHooks(a: RankedHook, b: RankedHook): number {
  const rank = ({ kind }: RankedHook) => (KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length);
  return a.weight - b.weight || compareText(a.name, b.name) || rank(a) - rank(b) || compareText(a.kind, b.kind);
}
