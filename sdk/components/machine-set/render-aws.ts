import type { Unwrap } from "@pulumi/pulumi";
import { field, isFields, listAt, type Fields } from "../../kube/object";
import type { AwsReference, RootVolume } from "./cluster-args";
import type { ResolvedMachine } from "./resolve";

/** All that decides what an instance is like. */
export interface Instance {
  machine: ResolvedMachine;
  zone?: string;
  providerSpec?: Fields;
}

function reference(value: string | Unwrap<AwsReference> | undefined): Unwrap<AwsReference> | undefined {
  return typeof value === "string" ? { id: value } : value;
}

/** The fields that both APIs spell alike. */
function sharedFields({ machine, zone }: Instance) {
  const { instanceType, spot, subnet, zoneSubnets = {} } = machine.hardware.aws;
  return {
    ami: { id: machine.vmImage.awsImage },
    instanceType,
    subnet: reference(zone !== undefined && Object.hasOwn(zoneSubnets, zone) ? zoneSubnets[zone] : subnet),
    spotMarketOptions: spot === true ? {} : spot || undefined,
  };
}

function securityGroups({ hardware }: ResolvedMachine) {
  return hardware.aws.securityGroups?.length ? hardware.aws.securityGroups.map(reference) : undefined;
}

function rootVolume({ hardware: { aws } }: ResolvedMachine): Unwrap<RootVolume> | undefined {
  if (aws.rootVolume === undefined || Object.keys(aws.rootVolume).length === 0) return undefined;
  // EC2 refuses a key for a volume that does not ask to be encrypted.
  return aws.rootVolume.encryptionKey === undefined ? aws.rootVolume : { ...aws.rootVolume, encrypted: true };
}

/** The spec of Cluster API's AWSMachine, and of its template. */
export function awsMachineSpec(instance: Instance): Fields {
  const { machine, providerSpec } = instance;
  const stockProfile = `${machine.nodeType === "Master" ? "control-plane" : "nodes"}.cluster-api-provider-aws.sigs.k8s.io`;
  return {
    ...providerSpec,
    ...sharedFields(instance),
    iamInstanceProfile: machine.hardware.aws.iamInstanceProfile ?? stockProfile,
    sshKeyName: machine.clusterHardware?.aws?.keyPairName,
    additionalSecurityGroups: securityGroups(machine),
    rootVolume: rootVolume(machine),
  };
}

function rootDevice({ size, type, iops, throughput, encrypted, encryptionKey: key }: Unwrap<RootVolume>): Fields {
  const kmsKey = key === undefined ? undefined : key.startsWith("arn:") ? { arn: key } : { id: key };
  return { ebs: { volumeSize: size, volumeType: type, iops, throughputMib: throughput, encrypted, kmsKey } };
}

/** OpenShift's AWSMachineProviderConfig. It has the region and the credentials that deleting the instance needs. */
export function awsProviderConfig(instance: Instance, userDataSecret: string | undefined): Fields {
  const { machine, zone, providerSpec } = instance;
  const cluster = machine.clusterHardware?.aws;
  const profile = machine.hardware.aws.iamInstanceProfile;
  const root = rootVolume(machine);
  const blockDevices = [...(root ? [rootDevice(root)] : []), ...listAt(providerSpec, "blockDevices")];
  const placement = field(providerSpec, "placement");
  return {
    ...providerSpec,
    apiVersion: "machine.openshift.io/v1beta1",
    kind: "AWSMachineProviderConfig",
    ...sharedFields(instance),
    placement: { ...(isFields(placement) ? placement : {}), region: cluster?.region, availabilityZone: zone },
    iamInstanceProfile: profile === undefined ? undefined : { id: profile },
    keyName: cluster?.keyPairName || undefined,
    securityGroups: securityGroups(machine),
    blockDevices: blockDevices.length > 0 ? blockDevices : undefined,
    credentialsSecret: { name: cluster?.accountSecret?.name ?? "aws-cloud-credentials" },
    userDataSecret: { name: userDataSecret ?? `${machine.nodeType === "Master" ? "master" : "worker"}-user-data` },
  };
}
