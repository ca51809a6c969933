import { field, isFields, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import {
  anyObject,
  containerResources,
  listOf,
  matching,
  objectOf,
  objectOr,
  oneOf,
  plain,
  required,
  trueOrFalse,
  wholeNumber,
  type Check,
} from "../../validation/checks";
import { annotations, dnsLabel, dnsSubdomain, labels, serviceName } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { limitCheck, limitRangesCheck } from "../common/limit-ranges";
import type { SparkCleanerArgs, SparkDiskStoreArgs, SparkHistoryServerArgs } from "./args";
import { POD_FIELDS } from "./render-pod";
import { CLEANER_SUFFIX, selectorLabels } from "./spec";
import * as options from "./validate-options";
import * as routing from "./validate-routing";
import * as storage from "./validate-storage";

const objects = listOf(anyObject);

const diskStoreFields = objectOf<SparkDiskStoreArgs>({ maxDiskUsage: options.size, claimName: dnsSubdomain() });

const extraLabels: Check = (problems, path, value) => {
  labels(problems, path, value);
  for (const key of Object.keys(selectorLabels("", ""))) {
    if (isFields(value) && key in value) problems.add(childPath(path, key), "is part of the selector. Remove it.");
  }
};

const ARGUMENT_FOR_FIELD: Record<string, string> = {
  ...Object.fromEntries(POD_FIELDS.map((key) => [key, key])),
  volumes: "volumes",
  serviceAccountName: "serviceAccountName",
  securityContext: "podSecurityContext",
  containers: 'initContainers, with restartPolicy: "Always" for a sidecar',
};

const podSpec: Check = (problems, path, value) => {
  anyObject(problems, path, value);
  for (const [key, argument] of Object.entries(ARGUMENT_FOR_FIELD)) {
    if (isFields(value) && key in value) problems.add(childPath(path, key), `has its own argument. Use ${argument}.`);
  }
};

function checkAcross(problems: Problems, _path: string, args: Fields): void {
  storage.checkLocation(problems, args);
  routing.checkRouting(problems, args);
  options.checkMemory(problems, args);
  const longest = 63 - CLEANER_SUFFIX.length;
  const several = typeof args.replicas === "number" && args.replicas > 1;
  if (several && field(args.diskStore, "claimName") !== undefined) {
    problems.add("diskStore.claimName", "cannot be shared by replicas. Leave it out, and each Pod gets its own store.");
  }
  if (several && String(args.name).length > longest) {
    problems.invalid(
      "name",
      args.name,
      `With several replicas use at most ${longest} characters, for the cleaner's sake.`,
    );
  }
  for (const key of args.adopt === true ? ["name", "namespace"] : []) {
    if (args[key] === UNKNOWN) problems.add(key, "says what to adopt, so it must be given as a plain string.");
  }
}

export const sparkHistoryServerCheck = objectOf<SparkHistoryServerArgs>(
  {
    image: required(
      matching(/^\S+$/, 'Give an image reference, such as "apache/spark:4.1.2".'),
      'Give an image with Spark in /opt/spark and the connector for your storage, such as "example.com/spark:4.1.2".',
    ),
    name: serviceName(),
    namespace: dnsLabel(),
    imagePullPolicy: oneOf("Always", "IfNotPresent", "Never"),
    replicas: plain(wholeNumber()),
    serviceAccountName: dnsSubdomain(),
    resources: containerResources,
    cleaner: plain(
      objectOf<SparkCleanerArgs>({
        enabled: plain(trueOrFalse),
        maxAge: options.duration,
        interval: options.duration,
        maxNum: wholeNumber(1),
      }),
    ),
    bucket: storage.bucket,
    logDirectory: storage.logDirectory,
    volumeClaim: storage.volumeClaim,
    s3: storage.s3,
    gcs: storage.gcs,
    azure: storage.azure,
    sparkVersion: matching(/^[2-9](\.\d+){0,2}$/, 'Give a version such as "3.5" or "4".'),
    routing: plain(oneOf("istio", "gatewayApi", "ingress", "none")),
    path: routing.path,
    publicUrl: routing.publicUrl,
    istio: plain(routing.istio),
    gatewayApi: routing.gatewayApi,
    ingress: routing.ingress,
    heap: options.size,
    javaOptions: options.javaOptions,
    sparkConf: plain(options.sparkConf),
    diskStore: objectOr(diskStoreFields, trueOrFalse),
    restricted: trueOrFalse,
    podSecurityContext: anyObject,
    securityContext: anyObject,
    startupProbe: anyObject,
    readinessProbe: anyObject,
    livenessProbe: anyObject,
    env: options.env,
    envFrom: objects,
    volumes: objects,
    volumeMounts: objects,
    initContainers: objects,
    imagePullSecrets: objects,
    nodeSelector: labels,
    tolerations: objects,
    affinity: anyObject,
    topologySpreadConstraints: objects,
    priorityClassName: dnsSubdomain(),
    podSpec,
    strategy: anyObject,
    labels: extraLabels,
    annotations,
    podLabels: extraLabels,
    podAnnotations: annotations,
    limitRanges: limitRangesCheck,
    limitCheck: plain(limitCheck),
    kubeflowEditorRole: plain(trueOrFalse),
    adopt: plain(trueOrFalse),
  },
  checkAcross,
);
