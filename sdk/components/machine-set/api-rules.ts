// What the admission webhooks of Cluster API, its AWS provider and OpenShift reject, though the schemas allow it.
import { isFields, listAt, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import { isKnown } from "../../validation/checks";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { keysOf, peek } from "./partly-known";

const NUMBER = "(0|[1-9]\\d*)";
const FULL_VERSION = new RegExp(`^v?${NUMBER}\\.${NUMBER}\\.${NUMBER}(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$`);

const RESERVED_TAINTS = [
  /^node\.kubernetes\.io\/(?!out-of-service$)/,
  /^node\.cloudprovider\.kubernetes\.io\//,
  /^node\.cluster\.x-k8s\.io\/(uninitialized|outdated-revision)$/,
  /^node-role\.kubernetes\.io\/master$/,
];

/** For each field of the provider's spec that the component fills in, the argument that sets it. */
const AWS_MACHINE_FIELDS = {
  ami: "vmImage",
  instanceType: "instanceType",
  rootVolume: "rootVolume",
  spotMarketOptions: "spot",
  subnet: "subnet",
  additionalSecurityGroups: "securityGroups",
  iamInstanceProfile: "iamInstanceProfile",
  sshKeyName: "cluster.hardware.aws.keyPairName",
};

const PROVIDER_CONFIG_FIELDS = {
  apiVersion: "api",
  kind: "api",
  ami: "vmImage",
  instanceType: "instanceType",
  spotMarketOptions: "spot",
  subnet: "subnet",
  securityGroups: "securityGroups",
  iamInstanceProfile: "iamInstanceProfile",
  keyName: "cluster.hardware.aws.keyPairName",
  credentialsSecret: "cluster.hardware.aws.accountSecret",
  userDataSecret: "bootstrap.dataSecretName",
};

function refuseOwnFields(problems: Problems, path: string, value: unknown, own: Record<string, string>): void {
  for (const key of keysOf(value).filter((key) => Object.hasOwn(own, key))) {
    problems.add(childPath(path, key), `is set by the component. Use ${own[key]} instead.`);
  }
}

function checkRollout(problems: Problems, strategy: unknown): void {
  if (!isFields(strategy)) return;
  const isZero = (value: unknown) => value === 0 || (typeof value === "string" && /^0+%$/.test(value));
  if (strategy.type === "OnDelete") {
    for (const key of keysOf(strategy).filter((key) => key === "maxSurge" || key === "maxUnavailable")) {
      problems.add(`rolloutStrategy.${key}`, 'applies only to type "RollingUpdate". Remove it.');
    }
  } else if (isZero(strategy.maxSurge) && isZero(strategy.maxUnavailable ?? 0)) {
    problems.add("rolloutStrategy", "maxSurge and maxUnavailable are both 0, so nothing could be replaced. Raise one.");
  }
}

function checkTaints(problems: Problems, args: Fields, isSet: boolean): void {
  const isWorker = isSet || (args.nodeType ?? "Compute") === "Compute";
  const taints = listAt(args.taints);
  if (taints.length > 0 && peek(args, "cluster", "taintPropagation") === false) {
    const fix = "Turn it on, or set the taints in the bootstrap configuration.";
    problems.add("taints", `Cluster API rejects them without the feature gate MachineTaintPropagation. ${fix}`);
  }
  if (taints.length > 64) problems.add("taints", `has ${taints.length} entries, and Cluster API allows 64.`);
  for (const [index, taint] of taints.entries()) {
    const key = peek(taint, "key");
    if (isWorker && key === "node-role.kubernetes.io/control-plane") {
      problems.invalid(`taints[${index}].key`, key, "Cluster API allows it only on a single Machine that is a Master.");
    }
    if (typeof key !== "string" || !RESERVED_TAINTS.some((reserved) => reserved.test(key))) continue;
    problems.invalid(`taints[${index}].key`, key, "Cluster API refuses this reserved key. Use one of your own.");
  }
}

function checkAwsMachineSpec(problems: Problems, spec: unknown): void {
  refuseOwnFields(problems, "providerSpec", spec, AWS_MACHINE_FIELDS);
  for (const keys of [["providerID"], ["cloudInit", "secretPrefix"], ["cloudInit", "secretCount"]]) {
    if (!isKnown(peek(spec, ...keys))) continue;
    problems.add(`providerSpec.${keys.join(".")}`, "is the AWS provider's to set. Remove it.");
  }
  for (const [index, volume] of listAt(peek(spec, "nonRootVolumes")).entries()) {
    const path = `providerSpec.nonRootVolumes[${index}]`;
    if (!peek(volume, "deviceName")) problems.invalid(`${path}.deviceName`, undefined, 'Give one, such as "/dev/sdb".');
    checkVolume(problems, path, volume);
  }
}

/** The rules that tie an EBS volume's fields together. */
export function checkVolume(problems: Problems, path: string, volume: unknown): void {
  if (!isFields(volume)) return;
  if ((volume.type === "io1" || volume.type === "io2") && volume.iops === undefined) {
    problems.invalid(`${path}.iops`, undefined, `Type ${volume.type} needs it.`);
  }
  if (volume.throughput !== undefined && volume.type !== "gp3" && volume.type !== UNKNOWN) {
    problems.add(`${path}.throughput`, 'applies only to type "gp3". Set that type, or remove it.');
  }
  if (volume.encryptionKey !== undefined && volume.encrypted === false) {
    problems.add(`${path}.encryptionKey`, "cannot be given with encrypted: false. Remove one.");
  }
}

export function checkClusterApi(problems: Problems, args: Fields, aws: unknown, isSet: boolean): void {
  if (args.bootstrap === undefined) {
    problems.invalid("bootstrap", undefined, "Cluster API needs its configRef or its dataSecretName.");
  }
  const kind = peek(args, "bootstrap", "configRef", "kind");
  if (typeof kind === "string" && kind.endsWith("Template") !== isSet) {
    const fix = isSet
      ? 'A set needs a template, such as "KubeadmConfigTemplate".'
      : 'A single machine needs a configuration, such as "KubeadmConfig", not a template.';
    problems.invalid("bootstrap.configRef.kind", kind, fix);
  }

  const version = peek(args, "version", "version");
  if (typeof version === "string" && version !== "" && !FULL_VERSION.test(version)) {
    problems.invalid("version.version", version, 'Give a full semantic version, such as "v1.34.3".');
  }

  const size = peek(aws, "rootVolume", "size");
  const tooSmall =
    size === undefined ? keysOf(peek(aws, "rootVolume")).length > 0 : typeof size === "number" && size < 8;
  if (tooSmall) problems.invalid("rootVolume.size", size, "Cluster API needs a size of at least 8 GiB.");

  checkRollout(problems, args.rolloutStrategy);
  checkTaints(problems, args, isSet);
  checkAwsMachineSpec(problems, args.providerSpec);
}

export function checkOpenShift(problems: Problems, args: Fields, region: unknown): void {
  const namesImage = peek(args, "vmImage", "awsImage") !== undefined;
  const clusterRegion = peek(args, "cluster", "hardware", "aws", "region");
  if (region === undefined && namesImage) {
    problems.invalid("cluster.hardware.aws.region", undefined, "OpenShift needs it to place a machine.");
  }
  if (!namesImage && typeof region === "string" && typeof clusterRegion === "string" && region !== clusterRegion) {
    const fix = `The version's image is for the cluster's region, ${clusterRegion}. Name one in vmImage.awsImage.`;
    problems.invalid("clusterHardware.aws.region", region, fix);
  }

  if (isKnown(peek(args, "bootstrap", "configRef"))) {
    problems.add("bootstrap.configRef", "applies only to Cluster API. Name the user data's Secret in dataSecretName.");
  }
  const strategy = args.rolloutStrategy;
  if (
    isFields(strategy) &&
    strategy.type !== UNKNOWN &&
    (strategy.type !== "OnDelete" || keysOf(strategy).length > 1)
  ) {
    problems.add("rolloutStrategy", "OpenShift replaces a machine only when it is deleted. Remove this argument.");
  }
  if (args.keepOldTemplates === true) problems.add("keepOldTemplates", "OpenShift has no templates. Remove it.");
  for (const [index, taint] of listAt(args.taints).entries()) {
    if (peek(taint, "propagation") !== "OnInitialization") continue;
    problems.add(`taints[${index}].propagation`, "OpenShift always keeps a taint on the Node. Remove it.");
  }

  refuseOwnFields(problems, "providerSpec", args.providerSpec, PROVIDER_CONFIG_FIELDS);
  refuseOwnFields(problems, "providerSpec.placement", peek(args, "providerSpec", "placement"), {
    region: "cluster.hardware.aws.region",
    availabilityZone: "zones, or zone,",
  });
  for (const [index, device] of listAt(peek(args, "providerSpec", "blockDevices")).entries()) {
    if (peek(device, "deviceName")) continue;
    const fix = "A device without one is the root volume: use rootVolume for that.";
    problems.invalid(`providerSpec.blockDevices[${index}].deviceName`, undefined, fix);
  }
}
