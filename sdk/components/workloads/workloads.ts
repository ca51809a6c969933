import type * as k8s from "@pulumi/kubernetes";
import * as apps from "@pulumi/kubernetes/apps/v1";
import * as batch from "@pulumi/kubernetes/batch/v1";
import * as pulumi from "@pulumi/pulumi";
import type { CronJobArgs, DaemonSetArgs, DeploymentArgs, JobArgs, StatefulSetArgs, WorkloadOptions } from "./args";
import { Workload } from "./workload";

abstract class LongRunning<Child extends Pick<apps.Deployment, "metadata">> extends Workload<Child> {
  /** What selects the Pods, such as for a PodDisruptionBudget. A Service takes its `matchLabels`. */
  readonly selector = pulumi.output(this.declaredSelector) as pulumi.Output<k8s.types.output.meta.v1.LabelSelector>;
}

/** A Deployment that is guarded against drift, and knows its namespace's LimitRanges and ResourceQuotas. */
export class Deployment extends LongRunning<apps.Deployment> {
  /** The child resource. */
  readonly deployment: apps.Deployment = this.child;

  constructor(name: string, args: DeploymentArgs, opts?: WorkloadOptions) {
    super("Deployment", apps.Deployment, name, args, opts);
  }
}

/** A StatefulSet that is guarded against drift, and knows its namespace's LimitRanges and ResourceQuotas. */
export class StatefulSet extends LongRunning<apps.StatefulSet> {
  /** The child resource. */
  readonly statefulSet: apps.StatefulSet = this.child;

  constructor(name: string, args: StatefulSetArgs, opts?: WorkloadOptions) {
    super("StatefulSet", apps.StatefulSet, name, args, opts);
  }
}

/** A DaemonSet that is guarded against drift, and knows its namespace's LimitRanges and ResourceQuotas. */
export class DaemonSet extends LongRunning<apps.DaemonSet> {
  /** The child resource. */
  readonly daemonSet: apps.DaemonSet = this.child;

  constructor(name: string, args: DaemonSetArgs, opts?: WorkloadOptions) {
    super("DaemonSet", apps.DaemonSet, name, args, opts);
  }
}

/** A Job that is guarded against drift, and knows its namespace's LimitRanges and ResourceQuotas. */
export class Job extends Workload<batch.Job> {
  /** The child resource. */
  readonly job: batch.Job = this.child;

  constructor(name: string, args: JobArgs, opts?: WorkloadOptions) {
    super("Job", batch.Job, name, args, opts);
  }
}

/** A CronJob that is guarded against drift, and knows its namespace's LimitRanges and ResourceQuotas. */
export class CronJob extends Workload<batch.CronJob> {
  /** The child resource. */
  readonly cronJob: batch.CronJob = this.child;

  constructor(name: string, args: CronJobArgs, opts?: WorkloadOptions) {
    super("CronJob", batch.CronJob, name, args, opts);
  }
}
