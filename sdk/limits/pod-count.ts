import { field, listAt, valueAt, type KubeObject } from "../kube/object";
import { hasUnknowns } from "../kube/unknown";
import { isIdle } from "./workloads";

/** How many Pods a workload has at one time. */
export interface PodCount {
  steady: number;
  /** How many more a rollout starts. */
  surge: number;
  /** Whether a rollout may stop no old Pod before a new one runs. */
  needsSurge: boolean;
}

interface Workload {
  spec: unknown;
  live?: KubeObject;
  /** Those that a DaemonSet runs on, if they could be counted. */
  nodes?: number;
}

const COUNTING_FIELDS = ["replicas", "strategy", "updateStrategy", "parallelism", "completions", "suspend"];

const COUNTS: Record<string, (workload: Workload) => PodCount> = {
  Deployment: (it) => rolling(replicasOf(it), field(it.spec, "strategy"), { maxSurge: "25%", maxUnavailable: "25%" }),
  StatefulSet: (it) => withoutSurge(replicasOf(it)),
  DaemonSet: ({ spec, live, nodes }) => {
    const steady = nodes ?? Number(field(live?.status, "desiredNumberScheduled") ?? 1);
    return rolling(steady, field(spec, "updateStrategy"), { maxSurge: 0, maxUnavailable: 1 });
  },
  Job: ({ spec }) => ofJob(spec),
  CronJob: ({ spec }) => (isIdle({ spec }) ? withoutSurge(0) : ofJob(valueAt(spec, ["jobTemplate", "spec"]))),
};

/** The values of a workload's spec, and of its Job's, from which its Pods are counted. */
export function countingValues(spec: unknown): unknown[] {
  const specs = [spec, valueAt(spec, ["jobTemplate", "spec"])];
  return specs.flatMap((each) => COUNTING_FIELDS.map((key) => field(each, key)));
}

/** Undefined while it depends on an unknown value. */
export function countPods(kind: string, workload: Workload): PodCount | undefined {
  return hasUnknowns(countingValues(workload.spec)) ? undefined : COUNTS[kind]?.(workload);
}

/** Those of a namespace's Pods that a workload controls, and that have not finished. A selector may match others' too. */
export function podsOf(workload: KubeObject, pods: readonly KubeObject[]): KubeObject[] {
  const { name, uid } = workload.metadata;
  const owners = [uid, ...listAt(workload, "status", "active").map((job) => field(job, "uid"))];
  return pods.filter(({ metadata, status }) => {
    const replicaSet = workload.kind === "Deployment" && `${name}-${metadata.labels?.["pod-template-hash"]}`;
    const isOwn = metadata.ownerReferences?.some(
      (owner) => owners.includes(field(owner, "uid")) || (owner.kind === "ReplicaSet" && owner.name === replicaSet),
    );
    return isOwn && !["Succeeded", "Failed"].includes(String(field(status, "phase")));
  });
}

/** Replicas that the program leaves out are as an autoscaler has set them. */
function replicasOf({ spec, live }: Workload): number {
  return Number(field(spec, "replicas") ?? field(live?.spec, "replicas") ?? 1);
}

function ofJob(spec: unknown): PodCount {
  const atOnce = Math.min(Number(field(spec, "parallelism") ?? 1), Number(field(spec, "completions") ?? Infinity));
  return withoutSurge(isIdle({ spec }) ? 0 : atOnce);
}

function withoutSurge(steady: number): PodCount {
  return { steady, surge: 0, needsSurge: false };
}

function rolling(steady: number, strategy: unknown, defaults: Record<string, number | string>): PodCount {
  if ((field(strategy, "type") ?? "RollingUpdate") !== "RollingUpdate") return withoutSurge(steady);
  const scaled = (key: string): number => {
    const value = String(valueAt(strategy, ["rollingUpdate", key]) ?? defaults[key]);
    return (value.endsWith("%") ? (Number.parseInt(value) * steady) / 100 : Number(value)) || 0;
  };
  // A rollout never starts more new Pods than it will keep.
  const surge = Math.min(Math.ceil(scaled("maxSurge")), steady);
  return { steady, surge, needsSurge: surge > 0 && Math.floor(scaled("maxUnavailable")) === 0 };
}
