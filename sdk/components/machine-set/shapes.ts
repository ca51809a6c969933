import { isFields } from "../../kube/object";
import {
  anyObject,
  anything,
  listOf,
  mapOf,
  matching,
  nonEmptyText,
  objectOf,
  objectOr,
  oneOf,
  plain,
  required,
  rule,
  text,
  trueOrFalse,
  wholeNumber,
  type Check,
} from "../../validation/checks";
import { annotations, dnsLabel, dnsSubdomain, labelKey, labels, labelValue } from "../../validation/names";
import type {
  BootstrapConfigRef,
  CommonMachineArgs,
  MachineArgs,
  MachineAutoscaling,
  MachineBootstrap,
  MachineRolloutStrategy,
  MachineSetArgs,
  MachineTaint,
  VmImage,
} from "./args";
import type {
  AwsClusterHardware,
  AwsFilter,
  AwsHardware,
  AwsReference,
  AwsVmImages,
  ClusterHardware,
  ClusterVersion,
  MachineCluster,
  MachineHardware,
  MachineSecretReference,
  RegionAmis,
  RootVolume,
  SpotOptions,
  VmImages,
} from "./cluster-args";
import { nodeType } from "./resolve";

type Checks<T> = { [Key in keyof T]-?: Check };

/** An empty string in a machine's hardware means "inherit". */
function orInherited(check: Check): Check {
  return (problems, path, value) => check(problems, path, value === "" ? undefined : value);
}

function exactlyOne(first: string, second: string): Check {
  return (problems, path, value) => {
    if (!isFields(value) || (value[first] === undefined) !== (value[second] === undefined)) return;
    problems.add(path, `give ${first} or ${second}${value[first] === undefined ? "" : ", not both"}.`);
  };
}

function isRegExp(value: unknown): boolean {
  try {
    return typeof value === "string" && new RegExp(value).source !== "";
  } catch {
    return false;
  }
}

const filter = objectOf<AwsFilter>({
  name: required(nonEmptyText),
  values: required(listOf(text, { nonEmpty: true })),
});

const reference = objectOr(
  objectOf<AwsReference>(
    { id: nonEmptyText, filters: listOf(filter, { nonEmpty: true }) },
    exactlyOne("id", "filters"),
  ),
  matching(/./, "Give an ID, or an object with id or filters."),
);

const awsHardware: Checks<AwsHardware> = {
  instanceType: orInherited(matching(/^\S{2,}$/, 'Give an instance type such as "m6i.large".')),
  rootVolume: objectOf<RootVolume>({
    size: wholeNumber(1),
    type: orInherited(oneOf("standard", "gp2", "gp3", "io1", "io2")),
    iops: wholeNumber(1),
    throughput: wholeNumber(1),
    encrypted: trueOrFalse,
    encryptionKey: text,
  }),
  spot: objectOr(
    objectOf<SpotOptions>({
      maxPrice: orInherited(matching(/^\d*\.?\d+$/, 'Give a price as a string, such as "0.12".')),
    }),
    trueOrFalse,
  ),
  subnet: orInherited(reference),
  zoneSubnets: mapOf(reference, dnsLabel()),
  securityGroups: listOf(reference),
  iamInstanceProfile: text,
};

const hardware = objectOf<MachineHardware>({ aws: objectOf<AwsHardware>(awsHardware) });
const secretReference = objectOf<MachineSecretReference>({ name: required(dnsSubdomain()) });

const clusterHardware = objectOf<ClusterHardware>({
  aws: objectOf<AwsClusterHardware>({
    region: required(nonEmptyText),
    keyPairName: text,
    accountSecret: secretReference,
    sshSecret: secretReference,
    sslSecret: secretReference,
    sshUser: text,
    vpcName: text,
    vpcSubnet: text,
  }),
});

// The keys that are checked with `anything` let cluster-operator's specs be passed as they are. They have no effect.
const cluster = objectOf<MachineCluster & { clusterVersionRef: unknown }>({
  name: required(dnsSubdomain(63), "Give the Cluster object's name, or OpenShift's infrastructure ID."),
  hardware: clusterHardware,
  defaultHardwareSpec: hardware,
  taintPropagation: trueOrFalse,
  additionalSyncMachineLabels: listOf(rule(isRegExp, "Give a regular expression.")),
  clusterVersionRef: anything,
});

const regionAmis = objectOf<RegionAmis>({
  region: required(nonEmptyText),
  ami: required(nonEmptyText),
  masterAMI: nonEmptyText,
});

const version = objectOf<ClusterVersion & { imageFormat: unknown; deploymentType: unknown }>({
  version: nonEmptyText,
  vmImages: objectOf<VmImages>({ awsVMImages: objectOf<AwsVmImages>({ regionAMIs: listOf(regionAmis) }) }),
  imageFormat: anything,
  deploymentType: anything,
});

const taint = objectOf<MachineTaint>({
  key: required(labelKey),
  value: labelValue,
  effect: required(oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")),
  propagation: oneOf("Always", "OnInitialization"),
});

const bootstrap = objectOf<MachineBootstrap>(
  {
    configRef: objectOf<BootstrapConfigRef>({
      apiGroup: dnsSubdomain(),
      kind: matching(/^[A-Za-z][A-Za-z0-9]{0,62}$/, 'Give a kind such as "KubeadmConfigTemplate".'),
      name: required(dnsSubdomain()),
    }),
    dataSecretName: dnsSubdomain(),
  },
  exactlyOne("configRef", "dataSecretName"),
);

const common: Checks<CommonMachineArgs> = {
  cluster: required(cluster),
  version,
  api: plain(oneOf("cluster-api", "openshift")),
  // The name is also a label value.
  name: dnsSubdomain(63),
  namespace: dnsLabel(),
  labels,
  annotations,
  nodeType,
  infra: trueOrFalse,
  hardware,
  ...awsHardware,
  vmImage: objectOf<VmImage>({ awsImage: nonEmptyText }),
  clusterHardware,
  nodeLabels: labels,
  taints: listOf(taint),
  bootstrap,
  providerSpec: anyObject,
};

const countOrPercent = rule(
  (value) => (typeof value === "string" ? /^\d+%$/.test(value) : Number.isInteger(value) && Number(value) >= 0),
  'Give a whole number from 0, or a percentage such as "25%".',
);

/** Each argument of a MachineSet, taken alone. */
export const machineSetShape = objectOf<MachineSetArgs>({
  ...common,
  size: wholeNumber(),
  autoscaling: plain(objectOf<MachineAutoscaling>({ min: required(wholeNumber()), max: required(wholeNumber(1)) })),
  zones: plain(listOf(plain(dnsLabel()), { nonEmpty: true, unique: true })),
  rolloutStrategy: objectOf<MachineRolloutStrategy>({
    type: oneOf("RollingUpdate", "OnDelete"),
    maxSurge: countOrPercent,
    maxUnavailable: countOrPercent,
  }),
  deletePolicy: oneOf("Random", "Newest", "Oldest"),
  keepOldTemplates: plain(trueOrFalse),
  waitForMachines: plain(trueOrFalse),
  timeoutSeconds: wholeNumber(1),
});

/** Each argument of a Machine, taken alone. */
export const machineShape = objectOf<MachineArgs>({ ...common, zone: dnsLabel() });
