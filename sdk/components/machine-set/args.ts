import type { Input } from "@pulumi/pulumi";
import type { AwsHardware, ClusterHardware, ClusterVersion, MachineCluster, MachineHardware } from "./cluster-args";

export type MachineApi = "cluster-api" | "openshift";
export type NodeType = "Compute" | "Master";
export type MachineTaintEffect = "NoSchedule" | "PreferNoSchedule" | "NoExecute";
export type TaintPropagation = "Always" | "OnInitialization";
export type MachineRolloutType = "RollingUpdate" | "OnDelete";
export type MachineDeletePolicy = "Random" | "Newest" | "Oldest";

/** The image that a machine boots. */
export interface VmImage {
  /**
   * An AMI's ID. A machine that names one does not follow the version's images.
   * @default the version's image for the cluster's region
   */
  awsImage?: Input<string>;
}

/** A taint for a machine's Node. */
export interface MachineTaint {
  /** The taint's key. */
  key: Input<string>;
  /**
   * The taint's value.
   * @default empty
   */
  value?: Input<string>;
  /** What happens to Pods that do not tolerate it. */
  effect: Input<MachineTaintEffect>;
  /**
   * Whether Cluster API keeps the taint on the Node, or sets it once.
   * @default "Always"
   */
  propagation?: Input<TaintPropagation>;
}

/** A bootstrap provider's object, in the machine's namespace. */
export interface BootstrapConfigRef {
  /**
   * The object's API group.
   * @default "bootstrap.cluster.x-k8s.io"
   */
  apiGroup?: Input<string>;
  /**
   * The object's kind.
   * @default "KubeadmConfigTemplate" for a MachineSet, and "KubeadmConfig" for a Machine
   */
  kind?: Input<string>;
  /** The object's name. */
  name: Input<string>;
}

/** How a machine joins its cluster. Give one of the two. */
export interface MachineBootstrap {
  /**
   * The object that generates the user data. Cluster API only.
   * @default `dataSecretName` is used
   */
  configRef?: Input<BootstrapConfigRef>;
  /**
   * The Secret that holds the user data.
   * @default `configRef` is used
   */
  dataSecretName?: Input<string>;
}

/** What a set and a single machine have in common. The fields of `hardware.aws` can also be given directly. */
export interface CommonMachineArgs extends AwsHardware {
  /** The cluster that the machines join, and its defaults. */
  cluster: Input<MachineCluster>;
  /**
   * The release that the machines run.
   * @default none, so `vmImage` is required
   */
  version?: Input<ClusterVersion>;
  /**
   * Which project's objects to create.
   * @default "cluster-api"
   */
  api?: MachineApi;
  /**
   * The object's name. A set with `zones` adds `-<zone>`.
   * @default the component's name
   */
  name?: Input<string>;
  /**
   * For Cluster API, the namespace of the Cluster object.
   * @default the provider's, or on OpenShift "openshift-machine-api"
   */
  namespace?: Input<string>;
  /**
   * Labels for the objects themselves. See `nodeLabels` for Nodes.
   * @default only those that the API needs
   */
  labels?: Input<Record<string, Input<string>>>;
  /**
   * Annotations for the sets, or for the Machine.
   * @default only those for the autoscaler
   */
  annotations?: Input<Record<string, Input<string>>>;
  /**
   * A master boots the version's `masterAMI`.
   * @default "Compute"
   */
  nodeType?: Input<NodeType>;
  /**
   * Gives the Nodes the role `infra`.
   * @default false
   */
  infra?: Input<boolean>;
  /**
   * Merged over the cluster's default, field by field.
   * @default the cluster's default
   */
  hardware?: Input<MachineHardware>;
  /**
   * An image of the machine's own.
   * @default the version's image for the cluster's region
   */
  vmImage?: Input<VmImage>;
  /**
   * Used whole, in place of the cluster's hardware.
   * @default a copy of `cluster.hardware`
   */
  clusterHardware?: Input<ClusterHardware>;
  /**
   * Labels for the Nodes. Cluster API passes on only some domains, and the others bring a warning.
   * @default none
   */
  nodeLabels?: Input<Record<string, Input<string>>>;
  /**
   * Taints for the Nodes.
   * @default none
   */
  taints?: Input<Input<MachineTaint>[]>;
  /**
   * How a machine joins the cluster. Cluster API requires it.
   * @default on OpenShift, the Secret worker-user-data or master-user-data
   */
  bootstrap?: Input<MachineBootstrap>;
  /**
   * More fields for the AWSMachine spec, or for OpenShift's AWSMachineProviderConfig, such as tags.
   * @default none
   */
  providerSpec?: Input<Record<string, unknown>>;
}

/** The range in which the cluster autoscaler keeps a pool, over all its zones. */
export interface MachineAutoscaling {
  /** The fewest machines. It may be 0. */
  min: Input<number>;
  /** The most machines. */
  max: Input<number>;
}

/** How Cluster API replaces machines, in each zone. */
export interface MachineRolloutStrategy {
  /**
   * `OnDelete` replaces a machine only when you delete it.
   * @default "RollingUpdate"
   */
  type?: Input<MachineRolloutType>;
  /**
   * How many extra machines may exist: a number, or a percentage such as `"25%"`.
   * @default one, in a rolling update
   */
  maxSurge?: Input<number | string>;
  /**
   * How many machines may be missing: a number, or a percentage.
   * @default none, in a rolling update
   */
  maxUnavailable?: Input<number | string>;
}

export interface MachineSetArgs extends CommonMachineArgs {
  /**
   * The number of machines, over all zones.
   * @default one in each zone, unless `autoscaling` is given
   */
  size?: Input<number>;
  /**
   * Leaves the number of machines to the cluster autoscaler. Not with `size`.
   * @default the size is fixed
   */
  autoscaling?: MachineAutoscaling;
  /**
   * Availability zones. Each gets a set of its own and an even share; the first ones get the remainder.
   * @default one set, placed by the provider
   */
  zones?: string[];
  /**
   * How Cluster API replaces machines. OpenShift replaces none.
   * @default a rolling update, one extra machine at a time
   */
  rolloutStrategy?: Input<MachineRolloutStrategy>;
  /**
   * Which machines go first when the set shrinks.
   * @default "Random"
   */
  deletePolicy?: Input<MachineDeletePolicy>;
  /**
   * Leaves Cluster API's templates in the cluster when they are replaced or destroyed.
   * @default false
   */
  keepOldTemplates?: boolean;
  /**
   * Makes an update wait until the pool's machines are available, and only then remove old sets and templates.
   * @default false
   */
  waitForMachines?: boolean;
  /**
   * How long `waitForMachines` waits before the update fails, with the old sets and templates still in place.
   * @default 1800
   */
  timeoutSeconds?: Input<number>;
}

export interface MachineArgs extends CommonMachineArgs {
  /**
   * The availability zone.
   * @default the provider's choice
   */
  zone?: Input<string>;
}
