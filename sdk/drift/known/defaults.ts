import { CRD, isBuiltIn, isPod } from "../../kube/kinds";
import { field, groupKind, isSameValue, listAt, valueAt, type KubeObject, type Location } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import { sameQuantity } from "../../kube/quantity";

/** A live value that the declaration leaves out. */
interface Undeclared {
  value: unknown;
  declared: KubeObject;
  live: KubeObject;
  declaredAt: Location;
  liveAt: Location;
}

type Test = (undeclared: Undeclared) => boolean;

const is =
  (...expected: unknown[]): Test =>
  ({ value }) =>
    expected.some((candidate) => isSameValue(candidate, value));

/** The value `up` levels above, and then down by `names`: as declared if it is, or else as it is live. */
function near({ declared, live, declaredAt, liveAt }: Undeclared, up: number, ...names: string[]): unknown {
  return (
    valueAt(valueAt(declared, declaredAt.slice(0, -up)), names) ?? valueAt(valueAt(live, liveAt.slice(0, -up)), names)
  );
}

const pullPolicyOf =
  (imageField: string): Test =>
  (undeclared) => {
    const [name = "", digest] = String(near(undeclared, 1, imageField)).split("@");
    const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest === undefined ? "latest" : "");
    return undeclared.value === (tag === "latest" ? "Always" : "IfNotPresent");
  };

const sameAsSibling =
  (name: string): Test =>
  (undeclared) =>
    undeclared.value === near(undeclared, 1, name);

const isTemplateLabel: Test = ({ value, live, liveAt }) =>
  value === valueAt(live, ["spec", "template", "metadata", "labels", liveAt.at(-1) ?? ""]);

const probeDefaults = (probe: string): [string, Test][] => [
  [`${probe}.timeoutSeconds`, is(1)],
  [`${probe}.periodSeconds`, is(10)],
  [`${probe}.successThreshold`, is(1)],
  [`${probe}.failureThreshold`, is(3)],
];

/** Defaults of any built-in kind, by the end of their field path. Most are those of a Pod's spec. */
const SHARED: [string, Test][] = [
  ["spec.restartPolicy", is("Always")],
  ["spec.dnsPolicy", is("ClusterFirst")],
  ["spec.schedulerName", is("default-scheduler")],
  ["spec.terminationGracePeriodSeconds", is(30)],
  ["spec.enableServiceLinks", is(true)],
  ["spec.serviceAccount", sameAsSibling("serviceAccountName")],
  [
    "spec.serviceAccountName",
    ({ value, declared, declaredAt }) => value === valueAt(declared, [...declaredAt.slice(0, -1), "serviceAccount"]),
  ],
  ["terminationMessagePath", is("/dev/termination-log")],
  ["terminationMessagePolicy", is("File")],
  ["imagePullPolicy", pullPolicyOf("image")],
  ["image.pullPolicy", pullPolicyOf("reference")],
  ["ports.protocol", is("TCP")],
  ["ports.hostPort", (found) => near(found, 5, "hostNetwork") === true && sameAsSibling("containerPort")(found)],
  ["httpGet.path", is("/")],
  ["httpGet.scheme", is("HTTP")],
  ...["livenessProbe", "readinessProbe", "startupProbe"].flatMap(probeDefaults),
  ["fieldRef.apiVersion", is("v1")],
  ["resourceFieldRef.divisor", is("0")],
  ["fileKeyRef.optional", is(false)],
  ["defaultMode", is(0o644)],
  ["serviceAccountToken.expirationSeconds", is(3600)],
  ["volumes.emptyDir", (found) => is({})(found) && Object.keys(near(found, 1) ?? {}).length === 1],
  ["hostPath.type", is("")],
  ["grpc.service", is("")],
  ["azureDisk.readOnly", is(false)],
  ["azureDisk.cachingMode", is("ReadWrite")],
  ["azureDisk.fsType", is("ext4")],
  ["azureDisk.kind", is("Shared")],
  ["iscsi.iscsiInterface", is("default")],
  ["spec.volumeMode", is("Filesystem")],
  ["volumeClaimTemplates.apiVersion", is("v1")],
  ["volumeClaimTemplates.kind", is("PersistentVolumeClaim")],
  ["volumeClaimTemplates.status.phase", is("Pending")],
  ["onPodConditions.status", is("True")],
  ["service.port", is(443)],
  ["subjects.apiGroup", is("rbac.authorization.k8s.io")],
  ["roleRef.apiGroup", is("rbac.authorization.k8s.io")],
  ["failurePolicy", is("Fail")],
  ["matchPolicy", is("Equivalent")],
  ["reinvocationPolicy", is("Never")],
  ["webhooks.timeoutSeconds", is(10)],
  ...["webhooks", "matchConstraints", "matchResources"].flatMap((parent): [string, Test][] => [
    [`${parent}.namespaceSelector`, is({})],
    [`${parent}.objectSelector`, is({})],
  ]),
  ...["rules", "resourceRules", "excludeResourceRules"].map((parent): [string, Test] => [`${parent}.scope`, is("*")]),
];

const REPLICAS = { "spec.replicas": is(1) };
const HISTORY = { "spec.revisionHistoryLimit": is(10) };

/** Defaults of one kind, by their whole field path. `*` stands for a map's key. */
const BY_KIND: Record<string, Record<string, Test>> = {
  "Deployment.apps": {
    ...REPLICAS,
    ...HISTORY,
    "spec.progressDeadlineSeconds": is(600),
    "spec.strategy.type": is("RollingUpdate"),
    "spec.strategy.rollingUpdate.maxSurge": is("25%"),
    "spec.strategy.rollingUpdate.maxUnavailable": is("25%"),
  },
  "StatefulSet.apps": {
    ...REPLICAS,
    ...HISTORY,
    "spec.podManagementPolicy": is("OrderedReady"),
    "spec.updateStrategy.type": is("RollingUpdate"),
    "spec.updateStrategy.rollingUpdate.partition": is(0),
    "spec.updateStrategy.rollingUpdate.maxUnavailable": is(1),
    "spec.persistentVolumeClaimRetentionPolicy.whenDeleted": is("Retain"),
    "spec.persistentVolumeClaimRetentionPolicy.whenScaled": is("Retain"),
  },
  "DaemonSet.apps": {
    ...HISTORY,
    "spec.updateStrategy.type": is("RollingUpdate"),
    "spec.updateStrategy.rollingUpdate.maxSurge": is(0),
    "spec.updateStrategy.rollingUpdate.maxUnavailable": is(1),
  },
  "ReplicaSet.apps": REPLICAS,
  ReplicationController: { ...REPLICAS, "metadata.labels.*": isTemplateLabel, "spec.selector.*": isTemplateLabel },
  "Job.batch": {
    "metadata.labels.*": isTemplateLabel,
    "spec.completions": is(1),
    "spec.parallelism": is(1),
    "spec.backoffLimit": (found) =>
      found.value === (near(found, 1, "backoffLimitPerIndex") === undefined ? 6 : 2 ** 31 - 1),
    "spec.completionMode": is("NonIndexed"),
    "spec.suspend": is(false),
    "spec.manualSelector": is(false),
    "spec.podReplacementPolicy": (found) =>
      found.value === (near(found, 1, "podFailurePolicy") ? "Failed" : "TerminatingOrFailed"),
  },
  "CronJob.batch": {
    "spec.concurrencyPolicy": is("Allow"),
    "spec.suspend": is(false),
    "spec.successfulJobsHistoryLimit": is(3),
    "spec.failedJobsHistoryLimit": is(1),
  },
  Service: {
    "spec.type": is("ClusterIP"),
    "spec.sessionAffinity": is("None"),
    "spec.sessionAffinityConfig.clientIP.timeoutSeconds": is(10800),
    "spec.internalTrafficPolicy": is("Cluster"),
    "spec.externalTrafficPolicy": is("Cluster"),
    "spec.allocateLoadBalancerNodePorts": is(true),
    "spec.ipFamilyPolicy": (found) =>
      found.value ===
      (near(found, 1, "clusterIP") === "None" && !near(found, 1, "selector") ? "RequireDualStack" : "SingleStack"),
    "spec.ports.targetPort": sameAsSibling("port"),
  },
  Secret: { type: is("Opaque") },
  Namespace: {
    "metadata.labels.*": ({ value, live, liveAt }) =>
      liveAt.at(-1) === "kubernetes.io/metadata.name" && value === live.metadata.name,
    "spec.finalizers": is("kubernetes"),
  },
  PersistentVolume: { "spec.persistentVolumeReclaimPolicy": is("Retain") },
  LimitRange: {
    "spec.limits.default.*": (found) => sameQuantity(near(found, 2, "max", String(found.liveAt.at(-1))), found.value),
    "spec.limits.defaultRequest.*": (found) => {
      const sources = ["default", "max", "min"].map((from) => near(found, 2, from, String(found.liveAt.at(-1))));
      return sameQuantity(sources.find(Boolean), found.value);
    },
  },
  "NetworkPolicy.networking.k8s.io": { "spec.podSelector": is({}) },
  "IngressClass.networking.k8s.io": { "spec.parameters.scope": is("Cluster") },
  "HorizontalPodAutoscaler.autoscaling": {
    "spec.minReplicas": is(1),
    "spec.targetCPUUtilizationPercentage": is(80),
    "spec.behavior.scaleUp.selectPolicy": is("Max"),
    "spec.behavior.scaleDown.selectPolicy": is("Max"),
    "spec.behavior.scaleUp.stabilizationWindowSeconds": is(0),
  },
  "StorageClass.storage.k8s.io": { reclaimPolicy: is("Delete"), volumeBindingMode: is("Immediate") },
  "PriorityClass.scheduling.k8s.io": { preemptionPolicy: is("PreemptLowerPriority") },
  "CSIDriver.storage.k8s.io": {
    "spec.attachRequired": is(true),
    "spec.fsGroupPolicy": is("ReadWriteOnceWithFSType"),
    "spec.volumeLifecycleModes": is("Persistent"),
    "spec.podInfoOnMount": is(false),
    "spec.requiresRepublish": is(false),
    "spec.seLinuxMount": is(false),
    "spec.storageCapacity": is(false),
  },
  [CRD]: {
    "spec.conversion": is({ strategy: "None" }),
    "spec.names.listKind": (found) => found.value === `${String(near(found, 1, "kind"))}List`,
    "spec.names.singular": (found) => found.value === String(near(found, 1, "kind")).toLowerCase(),
  },
};

type Fill = (declared: KubeObject) => unknown[];

const scalingPolicy = (type: string, value: number): object => ({ type, value, periodSeconds: 15 });

/** Lists that the server fills only where the declaration has no item, by kind and whole field path. */
const LISTS: Record<string, Record<string, Fill>> = {
  "NetworkPolicy.networking.k8s.io": {
    "spec.policyTypes": (declared) =>
      listAt(declared, "spec", "egress").length > 0 ? ["Ingress", "Egress"] : ["Ingress"],
  },
  "HorizontalPodAutoscaler.autoscaling": {
    "spec.metrics": () => [
      { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } } },
    ],
    "spec.behavior.scaleUp.policies": () => [scalingPolicy("Pods", 4), scalingPolicy("Percent", 100)],
    "spec.behavior.scaleDown.policies": () => [scalingPolicy("Percent", 100)],
  },
};

/** What the server puts into a list of a built-in kind, given this declaration. */
export function defaultItems(declared: KubeObject, listLocation: Location): unknown[] {
  const ofKind = field(LISTS, groupKind(declared));
  const fill = (ofKind && field(ofKind, fieldPathOf(listLocation))) as Fill | undefined;
  return fill && listAt(declared, ...listLocation).length === 0 ? fill(declared) : [];
}

const sharedByName = new Map<string, { end: string; test: Test }[]>();
for (const [end, test] of SHARED) {
  const name = end.split(".").at(-1) ?? "";
  sharedByName.set(name, [...(sharedByName.get(name) ?? []), { end: `.${end}`, test }]);
}
/** By kind, the last names of the field paths in its table. */
const namesByKind = new Map(
  Object.entries(BY_KIND).map(([kind, tests]) => [kind, new Set(Object.keys(tests).map((at) => at.split(".").at(-1)))]),
);
/** In these maps a key may spell a field's name by chance. */
const IN_A_MAP = /\.(labels|annotations|data|parameters|nodeSelector|selector|properties)\./;

/** Whether the server's own code fills this value in. OpenAPI publishes few of these defaults. */
export function isBuiltInDefault(undeclared: Undeclared): boolean {
  const { declared, declaredAt, live, liveAt } = undeclared;
  if (!isBuiltIn(live)) return false;
  if (declaredAt.at(-1) === -1 && is(...defaultItems(declared, declaredAt.slice(0, -1)))(undeclared)) return true;
  const own = testOfKind(groupKind(live), liveAt);
  if (own) return own(undeclared);
  if (liveAt.at(-2) === "requests" && isPod(live)) return isCopiedLimit(undeclared);
  const candidates = sharedByName.get(String(liveAt.at(-1)));
  if (candidates === undefined) return false;
  const fieldPath = `.${fieldPathOf(liveAt)}`;
  return !IN_A_MAP.test(fieldPath) && candidates.some(({ end, test }) => fieldPath.endsWith(end) && test(undeclared));
}

function testOfKind(kind: string, liveAt: Location): Test | undefined {
  const names = namesByKind.get(kind);
  if (!names?.has("*") && !names?.has(liveAt.findLast((step) => typeof step === "string"))) return undefined;
  const test =
    field(BY_KIND[kind], fieldPathOf(liveAt)) ?? field(BY_KIND[kind], `${fieldPathOf(liveAt.slice(0, -1))}.*`);
  return test as Test | undefined;
}

function isCopiedLimit({ value, declared, declaredAt }: Undeclared): boolean {
  const limit = valueAt(declared, [...declaredAt.slice(0, -2), "limits", declaredAt.at(-1) ?? ""]);
  return limit !== undefined && sameQuantity(limit, value);
}
