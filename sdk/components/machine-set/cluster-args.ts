import type { Input } from "@pulumi/pulumi";

/** Selects AWS resources, as EC2's `Describe` calls do. */
export interface AwsFilter {
  /** Such as `tag:Name`. */
  name: Input<string>;
  /** A resource must match one of these. */
  values: Input<Input<string>[]>;
}

/** A subnet or security group, by `id` or by `filters`, never both. */
export interface AwsReference {
  /**
   * The resource's ID.
   * @default `filters` selects it
   */
  id?: Input<string>;
  /**
   * Filters that must all match.
   * @default `id` names it
   */
  filters?: Input<Input<AwsFilter>[]>;
}

export type VolumeType = "standard" | "gp2" | "gp3" | "io1" | "io2";

/** The disk that a machine boots from. */
export interface RootVolume {
  /**
   * In GiB. Cluster API needs it, and at least 8.
   * @default the cluster's default, or on OpenShift the image's size
   */
  size?: Input<number>;
  /**
   * The EBS volume type.
   * @default the cluster's default, or the provider's
   */
  type?: Input<VolumeType>;
  /**
   * Required for `io1` and `io2`.
   * @default the cluster's default for the same type, or that of AWS
   */
  iops?: Input<number>;
  /**
   * In MiB/s, for `gp3` only.
   * @default the cluster's default for the same type, or that of AWS
   */
  throughput?: Input<number>;
  /**
   * Whether the volume is encrypted.
   * @default the cluster's default, or the AWS account's
   */
  encrypted?: Input<boolean>;
  /**
   * The ID or ARN of a KMS key.
   * @default the cluster's default, or the AWS account's
   */
  encryptionKey?: Input<string>;
}

/** The terms for Spot instances. */
export interface SpotOptions {
  /**
   * Dollars an hour, such as `"0.12"`.
   * @default the On-Demand price
   */
  maxPrice?: Input<string>;
}

/** What an EC2 instance is made of. */
export interface AwsHardware {
  /**
   * Such as `m6i.large`. The machine or the cluster's default must give one.
   * @default the cluster's default
   */
  instanceType?: Input<string>;
  /**
   * The boot disk.
   * @default the cluster's default, or the image's
   */
  rootVolume?: Input<RootVolume>;
  /**
   * Use Spot instances. `false` overrides a cluster default.
   * @default the cluster's default, or On-Demand
   */
  spot?: Input<boolean | SpotOptions>;
  /**
   * A subnet's ID, or a reference. One ID cannot serve several zones.
   * @default the cluster's default, or the provider's choice
   */
  subnet?: Input<string | AwsReference>;
  /**
   * The subnet for each zone, by the zone's name.
   * @default the cluster's default, or `subnet` in every zone
   */
  zoneSubnets?: Input<Record<string, Input<string | AwsReference>>>;
  /**
   * IDs or references. A machine's list replaces the cluster's. Cluster API adds its own groups to them.
   * @default the cluster's default, or none
   */
  securityGroups?: Input<Input<string | AwsReference>[]>;
  /**
   * The name of an IAM instance profile.
   * @default the cluster's default, or Cluster API's stock profile, or on OpenShift none
   */
  iamInstanceProfile?: Input<string>;
}

/** A machine's hardware, or a cluster's default for it. */
export interface MachineHardware {
  /**
   * Hardware on AWS.
   * @default nothing is set
   */
  aws?: Input<AwsHardware>;
}

/** A Secret in the machine's namespace. */
export interface MachineSecretReference {
  /** The Secret's name. */
  name: Input<string>;
}

/** Where a cluster lives on AWS. */
export interface AwsClusterHardware {
  /** Such as `us-east-1`. It selects the image. */
  region: Input<string>;
  /**
   * The EC2 key pair for SSH.
   * @default the provider's choice
   */
  keyPairName?: Input<string>;
  /**
   * OpenShift's AWS credentials.
   * @default aws-cloud-credentials
   */
  accountSecret?: Input<MachineSecretReference>;
  /**
   * Only copied to the resolved machine.
   * @default none
   */
  sshSecret?: Input<MachineSecretReference>;
  /**
   * Only copied to the resolved machine.
   * @default none
   */
  sslSecret?: Input<MachineSecretReference>;
  /**
   * Only copied to the resolved machine.
   * @default none
   */
  sshUser?: Input<string>;
  /**
   * Only copied to the resolved machine.
   * @default none
   */
  vpcName?: Input<string>;
  /**
   * Only copied to the resolved machine.
   * @default none
   */
  vpcSubnet?: Input<string>;
}

/** Where a cluster lives. */
export interface ClusterHardware {
  /**
   * The cluster's place on AWS.
   * @default none, so a machine must name its image
   */
  aws?: Input<AwsClusterHardware>;
}

/** What the machines of one cluster share. It is data only: the Cluster object is never read. */
export interface MachineCluster {
  /** The Cluster object's name, or OpenShift's infrastructure ID. It cannot change once a set exists. */
  name: Input<string>;
  /**
   * Where the cluster lives.
   * @default none, so a machine must name its image
   */
  hardware?: Input<ClusterHardware>;
  /**
   * The hardware that a machine's own is merged over.
   * @default none, so a machine must give its instance type
   */
  defaultHardwareSpec?: Input<MachineHardware>;
  /**
   * Whether Cluster API runs with the feature gate `MachineTaintPropagation`, without which it rejects taints.
   * @default not known, so taints bring a warning
   */
  taintPropagation?: Input<boolean>;
  /**
   * The regular expressions in Cluster API's `--additional-sync-machine-labels`.
   * @default none
   */
  additionalSyncMachineLabels?: Input<Input<string>[]>;
}

/** A version's images in one region. */
export interface RegionAmis {
  /** Such as `us-east-1`. */
  region: Input<string>;
  /** The image's ID. */
  ami: Input<string>;
  /**
   * The image for masters.
   * @default `ami`
   */
  masterAMI?: Input<string>;
}

/** A version's images on AWS. */
export interface AwsVmImages {
  /** The first entry for a region is used. */
  regionAMIs: Input<Input<RegionAmis>[]>;
}

/** A version's images. */
export interface VmImages {
  /**
   * Images on AWS.
   * @default none, so a machine must name its image
   */
  awsVMImages?: Input<AwsVmImages>;
}

/** One release of a cluster. Share it among pools, and change it to upgrade them all. */
export interface ClusterVersion {
  /**
   * The Kubernetes version, such as `v1.34.3`. OpenShift's Machine API has no such field.
   * @default none is set
   */
  version?: Input<string>;
  /**
   * The release's images.
   * @default none, so a machine must name its image
   */
  vmImages?: Input<VmImages>;
}
