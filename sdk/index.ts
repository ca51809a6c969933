import { beforePrintingErrors, dropUnprintableFrames } from "./pulumi/unhandled-errors";

// On import, since the first call may be one that throws.
beforePrintingErrors(dropUnprintableFrames);

// The whole public API. A type is here if and only if a public signature leads to it.
export { guard, type GuardOptions } from "./guard/guard";
export type { ControllerRule, DriftPolicy, IgnoreRule, Mode } from "./drift/settings";
export { declaredForm } from "./drift/declared-form";
export type { Fields, KubeObject, ManagedFieldsEntry, ObjectMeta } from "./kube/object";

export type { LimitCheck, LimitRangeInput } from "./components/common/limit-ranges";
export type { ManifestChild } from "./components/common/manifest-child";

export { Pod } from "./components/pod/pod";
export { podSpec } from "./components/pod/pod-spec";
export type * from "./components/pod/args";
export type { PodOptions } from "./components/pod/options";
export type { Explained } from "./drift/result";
export type * from "./limits/effective";

export { CronJob, DaemonSet, Deployment, Job, StatefulSet } from "./components/workloads/workloads";
export type * from "./components/workloads/args";

export { SparkHistoryServer, type SparkManifestOptions } from "./components/spark-history-server/spark-history-server";
export type * from "./components/spark-history-server/args";
export type * from "./components/spark-history-server/routing-args";
export type * from "./components/spark-history-server/storage-args";
export type {
  SparkCleanerSpec,
  SparkHistoryServerSpec,
  SparkResourcesSpec,
} from "./components/spark-history-server/spec";

export { OperatorApplication } from "./components/operator-application/operator-application";
export type * from "./components/operator-application/args";

export { Machine } from "./components/machine-set/machine";
export { MachineSet } from "./components/machine-set/machine-set";
export { resolveMachine } from "./components/machine-set/resolve";
export type { MachineSpec, ResolvedMachine, ResolveMachineArgs } from "./components/machine-set/resolve";
export type * from "./components/machine-set/args";
export type * from "./components/machine-set/cluster-args";

export { enforceSchedulingPolicy } from "./policy/enforce";
export type * from "./policy/options";
export { PolicyEngine } from "./components/policy-engine/policy-engine";
export type * from "./components/policy-engine/args";

export { PlacedDeployment } from "./components/placed-deployment/placed-deployment";
export type * from "./components/placed-deployment/args";
export type { PlacementCluster } from "./components/common/cluster-description";
export { selectClusters, type ClusterRequirement } from "./components/placed-deployment/selector";
export { divideReplicas, type Division, type DivisionRequest } from "./components/placed-deployment/divide";
export type { ClusterPreference, ReplicaPreferences } from "./components/placed-deployment/preferences";
