import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Input } from "@pulumi/pulumi";
import type { LimitCheck, LimitRangeInput } from "../common/limit-ranges";
import type { PodSpecArgs } from "../pod/args";

/** What every workload takes: the spec of its Pods, with the shorthands of `Pod`, and these. */
export interface WorkloadArgs extends Omit<PodSpecArgs, "activeDeadlineSeconds"> {
  /**
   * The workload's name in the cluster.
   * @default the component's name
   */
  name?: Input<string>;
  /** @default the provider's namespace */
  namespace?: Input<string>;
  /**
   * The workload's labels. Its Pods have them too, unless `podLabels` is given.
   * @default none
   */
  labels?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The workload's annotations. Its Pods do not get them.
   * @default none
   */
  annotations?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The Pods' labels, beside the selector's `matchLabels`.
   * @default the workload's labels
   */
  podLabels?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The Pods' annotations.
   * @default none
   */
  podAnnotations?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The rest of the Pod template's metadata, such as `name` or `finalizers`.
   * @default none
   */
  podMetadata?: Input<Omit<k8s.types.input.meta.v1.ObjectMeta, "labels" | "annotations"> | undefined>;
  /**
   * LimitRanges that the same program creates or changes, as resources or manifests. Each stands in for the live one
   * of its name, and the workload waits for those that are resources.
   * @default only the LimitRanges that the namespace has now
   */
  limitRanges?: Input<Input<LimitRangeInput>[]>;
  /**
   * What to do when a change needs new Pods, and the cluster would reject their requests and limits. Use `warn` where
   * a webhook sets them.
   * @default "fail"
   */
  limitCheck?: Input<LimitCheck>;
}

/** A workload whose Pods run until it stops them. */
export interface LongRunningArgs extends WorkloadArgs {
  /**
   * Which Pods are the workload's. It cannot change, so give that of an object which you adopt. No label is made then.
   * @default one label made from the kind and the name, which the workload and its Pods get
   */
  selector?: Input<k8s.types.input.meta.v1.LabelSelector | undefined>;
}

export interface DeploymentArgs
  extends LongRunningArgs, Omit<k8s.types.input.apps.v1.DeploymentSpec, "selector" | "template"> {}

export interface StatefulSetArgs
  extends LongRunningArgs, Omit<k8s.types.input.apps.v1.StatefulSetSpec, "selector" | "template"> {}

export interface DaemonSetArgs
  extends LongRunningArgs, Omit<k8s.types.input.apps.v1.DaemonSetSpec, "selector" | "template"> {}

/** A workload whose Pods run to completion. */
export interface BatchArgs
  extends WorkloadArgs, Omit<k8s.types.input.batch.v1.JobSpec, "selector" | "manualSelector" | "template"> {
  /**
   * `Never` or `OnFailure`.
   * @default "Never"
   */
  restartPolicy?: Input<string | undefined>;
  /**
   * How long the Job may run, over all of its Pods.
   * @default no limit
   */
  activeDeadlineSeconds?: Input<number | undefined>;
  /**
   * How long each Pod may run: the Pod's own `activeDeadlineSeconds`.
   * @default no limit
   */
  podActiveDeadlineSeconds?: Input<number | undefined>;
}

export interface JobArgs extends BatchArgs {
  /**
   * Which Pods are the Job's. Few Jobs need one.
   * @default the server makes one from the Job's UID
   */
  selector?: Input<k8s.types.input.meta.v1.LabelSelector | undefined>;
  /** @default true if there is a selector */
  manualSelector?: Input<boolean | undefined>;
}

export interface CronJobArgs extends BatchArgs, Omit<k8s.types.input.batch.v1.CronJobSpec, "jobTemplate"> {
  /**
   * Whether the CronJob starts no more Jobs.
   * @default it starts them
   */
  suspend?: Input<boolean | undefined>;
  /**
   * Whether each Job is created suspended, as for a queue to release: the Job's own `suspend`.
   * @default each Job runs at once
   */
  jobSuspend?: Input<boolean | undefined>;
  /**
   * The Jobs' labels.
   * @default the server gives each Job its Pods' labels
   */
  jobLabels?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The Jobs' annotations.
   * @default none
   */
  jobAnnotations?: Input<Record<string, Input<string>> | undefined>;
  /**
   * The rest of the Job template's metadata, such as `name`.
   * @default none
   */
  jobMetadata?: Input<Omit<k8s.types.input.meta.v1.ObjectMeta, "labels" | "annotations"> | undefined>;
}

/**
 * The usual options. Those that mean nothing to a component go to its child: `import`, `ignoreChanges`,
 * `replaceOnChanges`, `replacementTrigger`, `customTimeouts`, `hideDiffs`, and an alias whose type is the child's.
 */
export interface WorkloadOptions extends pulumi.ComponentResourceOptions {
  /**
   * Adopts the existing object `namespace/name`.
   * @default the object is created
   */
  import?: pulumi.ID;
  /**
   * Any other options for the child.
   * @default none
   */
  childOptions?: pulumi.CustomResourceOptions;
}
