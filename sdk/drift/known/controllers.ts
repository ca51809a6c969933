import { matchesAnyGlob } from "../../kube/glob";
import { CRD } from "../../kube/kinds";
import { field, groupKind, isFields, LAST_APPLIED, listAt, textAt, type KubeObject } from "../../kube/object";
import { fieldPathOf, type Path } from "../../kube/path";
import { covers, parsePathPattern, type PathPattern } from "../../kube/path-pattern";
import { AUTONAMED, PATCH_FORCE } from "../../kube/pulumi-provider";
import type { Difference } from "../compare/compare";
import type { FieldManager } from "../field-managers";
import { GUARD_ANNOTATIONS, GUARD_PREFIX } from "../stored/annotations";

export interface RuleContext {
  difference: Difference;
  declared: KubeObject;
  live: KubeObject;
  managers: readonly FieldManager[];
}

/** Something that the cluster's machinery, or a tool's bookkeeping, writes. */
interface KnownWrite {
  reason: string;
  /** @default any kind */
  kinds?: string[];
  paths: string[];
  /** @default any field manager */
  fieldManagers?: string[];
  /** Whether it also changes and removes declared values. */
  overwrites?: boolean;
  /** Whether it applies even when a person's tool owns the field. */
  anyOwner?: boolean;
  when?: (context: RuleContext) => boolean;
}

const annotations = (...keys: string[]): string[] => keys.map((key) => `metadata.annotations["${key}"]`);
const labels = (...keys: string[]): string[] => keys.map((key) => `metadata.labels["${key}"]`);
const WEBHOOKS = ["Mutating", "Validating"].map((type) => `${type}WebhookConfiguration.admissionregistration.k8s.io`);
const ROLLOUTS = ["rollouts-controller", "argo-rollouts", "gatewayapi-plugin*"];
const JOB_LABELS = ["controller-uid", "job-name"].flatMap((key) => [key, `batch.kubernetes.io/${key}`]);

/** Notes that tools keep on an object, which configure nothing. */
const BOOKKEEPING: KnownWrite[] = [
  { reason: "kubectl's bookkeeping", paths: annotations(LAST_APPLIED, "kubernetes.io/change-cause"), anyOwner: true },
  {
    reason: "Plumbline's bookkeeping",
    paths: annotations(...Object.values(GUARD_ANNOTATIONS).map((key) => `${key}*`)),
    anyOwner: true,
    overwrites: true,
  },
  { reason: "Pulumi's bookkeeping", paths: annotations(AUTONAMED), anyOwner: true, overwrites: true },
  {
    reason: "an instruction to Pulumi, which the cluster does not read",
    paths: annotations("pulumi.com/*"),
    anyOwner: true,
    overwrites: true,
    when: ({ difference }) => difference.change === "removed",
  },
  {
    reason: "Pulumi's bookkeeping",
    paths: annotations(PATCH_FORCE),
    anyOwner: true,
    when: ({ live }) => Object.keys(live.metadata.annotations ?? {}).some((key) => key.startsWith(GUARD_PREFIX)),
  },
  {
    reason: "Pulumi's bookkeeping",
    paths: labels("app.kubernetes.io/managed-by"),
    anyOwner: true,
    when: ({ difference }) => difference.live === "pulumi",
  },
];

/** What deploy tools add to a manifest on its way to the cluster. */
const DEPLOYERS_LABELS: KnownWrite[] = [
  {
    reason: "the deployer's bookkeeping",
    paths: [
      ...annotations("meta.helm.sh/*", "argocd.argoproj.io/*", "pulumi.com/*", "config.kubernetes.io/*"),
      ...labels("app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "argocd.argoproj.io/*"),
      ...labels("*.toolkit.fluxcd.io/*"),
    ],
  },
];

/** Counts that the cluster keeps, whoever owns them. A manifest that was exported has an old one. */
const COUNTERS: KnownWrite[] = [
  {
    reason: "the controller's count of revisions",
    paths: annotations("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"),
    overwrites: true,
  },
];

/** These lists are atomic, so the controller's next write makes it the owner of everyone's changes in them. */
const ROUTE_LISTS: KnownWrite = {
  reason: "progressive delivery",
  paths: ["spec.http", "spec.tls", "spec.tcp", "spec.rules", "spec.backends"],
  fieldManagers: ROLLOUTS,
  overwrites: true,
};

const CONTROLLERS: KnownWrite[] = [
  {
    reason: "a rollout restart",
    paths: [`spec.template.${annotations("kubectl.kubernetes.io/restartedAt").join()}`],
    anyOwner: true,
    overwrites: true,
    when: ({ difference }) => difference.change !== "removed",
  },
  { reason: "the scheduler", kinds: ["Pod"], paths: ["spec.nodeName"] },
  {
    reason: "a controller lifted the scheduling gate",
    kinds: ["Pod"],
    paths: ["spec.schedulingGates"],
    overwrites: true,
    when: ({ difference }) => difference.change === "removed",
  },
  {
    reason: "the vertical autoscaler",
    kinds: ["Pod"],
    paths: ["spec.*[*].resources"],
    fieldManagers: ["vpa-*", "updater"],
    overwrites: true,
  },
  {
    reason: "a CA injector",
    kinds: [...WEBHOOKS, CRD, "APIService.apiregistration.k8s.io"],
    paths: ["webhooks[*].clientConfig.caBundle", "spec.conversion.webhook.clientConfig.caBundle", "spec.caBundle"],
    overwrites: true,
    when: ({ difference }) => difference.change !== "removed",
  },
  {
    reason: "the webhook's own controller",
    kinds: WEBHOOKS,
    paths: ["webhooks[*].failurePolicy"],
    fieldManagers: ["pilot-discovery", "kube-webhook-certgen"],
    overwrites: true,
  },
  {
    reason: "the platform keeps webhooks off its own namespaces",
    kinds: WEBHOOKS,
    paths: ["webhooks[*].namespaceSelector"],
    fieldManagers: ["admissionsenforcer"],
  },
  {
    reason: "a controller fills the empty Secret",
    kinds: ["Secret"],
    paths: ["data"],
    overwrites: true,
    when: ({ declared }) => Object.values(isFields(declared.data) ? declared.data : {}).every((value) => value === ""),
  },
  {
    reason: "the token controller",
    kinds: ["Secret"],
    paths: ["data"],
    fieldManagers: ["kube-controller-manager", "k3s"],
  },
  {
    reason: "a CA injector",
    kinds: ["ConfigMap"],
    paths: ['data["service-ca.crt"]', 'data["ca-bundle.crt"]'],
    fieldManagers: ["service-ca-operator", "cluster-network-operator*"],
  },
  {
    reason: "role aggregation",
    kinds: ["ClusterRole.rbac.authorization.k8s.io"],
    paths: ["rules"],
    overwrites: true,
    anyOwner: true,
    when: ({ declared, live }) => Boolean(declared.aggregationRule && live.aggregationRule),
  },
  {
    reason: "a generated token or pull secret",
    kinds: ["ServiceAccount"],
    paths: ["secrets", "imagePullSecrets"],
    fieldManagers: ["kube-controller-manager", "openshift-controller-manager", "openshift.io/*"],
    when: ({ difference }) => /-(dockercfg|token)-/.test(textAt(difference.live, "name") ?? ""),
  },
  {
    reason: "a generated token or pull secret",
    kinds: ["ServiceAccount"],
    paths: ["imagePullSecrets"],
    anyOwner: true,
    when: isOpenShiftPullSecret,
  },
  {
    reason: "the volume controller",
    kinds: ["PersistentVolumeClaim", "PersistentVolume"],
    paths: ["spec.volumeName", "spec.storageClassName", "spec.claimRef"],
    fieldManagers: ["kube-controller-manager", "kube-scheduler", "k3s"],
  },
  {
    reason: "the node controller",
    kinds: ["Node"],
    paths: ["spec.podCIDR*", "spec.providerID", 'spec.taints[key="node.*"]'],
  },
  { reason: "progressive delivery", paths: ["spec"], fieldManagers: ["flagger"], overwrites: true },
  {
    reason: "progressive delivery",
    paths: [
      ...["spec.selector.rollouts-pod-template-hash", "spec.subsets[*].labels.rollouts-pod-template-hash"],
      "spec.replicas",
    ],
    fieldManagers: ROLLOUTS,
    overwrites: true,
  },
  {
    ...ROUTE_LISTS,
    when: ({ difference: { path, change } }) =>
      path.at(-1) === "weight" || (change === "added" && typeof path.at(-1) !== "string"),
  },
  {
    reason: "the job queue",
    paths: ["spec.suspend", "spec.template.spec.nodeSelector", "spec.template.spec.tolerations"],
    fieldManagers: ["kueue*"],
    overwrites: true,
  },
  {
    reason: "the machine controller",
    kinds: ["Machine.cluster.x-k8s.io", "AWSMachine.infrastructure.cluster.x-k8s.io", "Machine.machine.openshift.io"],
    paths: [
      ...["spec.providerID", "spec.instanceID", "spec.failureDomain", "spec.bootstrap.dataSecretName"],
      ...["spec.cloudInit", "spec.lifecycleHooks"],
    ],
  },
];

/**
 * Fields that the server or a controller fills, known by their path. This table is asked only where managedFields
 * cannot tell, as in an object that was re-created from a copy.
 */
const SERVER_ASSIGNED: KnownWrite[] = [
  {
    reason: "allocated by the server",
    kinds: ["Service"],
    paths: [
      "spec.clusterIP",
      "spec.clusterIPs",
      "spec.ipFamilies",
      "spec.ports[*].nodePort",
      "spec.healthCheckNodePort",
    ],
    when: ({ difference }) => difference.path.at(-1) !== "clusterIP" || difference.live !== "None",
  },
  {
    reason: "generated from the Job's name and UID",
    kinds: ["Job.batch"],
    paths: ["spec.selector", ...labels(...JOB_LABELS).flatMap((path) => [path, `spec.template.${path}`])],
    when: ({ live }) => field(live.spec, "manualSelector") !== true,
  },
  {
    reason: "a controller's bookkeeping",
    paths: [
      ...annotations("deployment.kubernetes.io/*", "deprecated.daemonset.template.generation", "pv.kubernetes.io/*"),
      ...annotations(
        "volume.*kubernetes.io/*",
        "kubernetes.io/limit-ranger",
        "kubernetes.io/psp",
        "openshift.io/*scc*",
      ),
      ...annotations("cni.projectcalico.org/pod*", "cni.projectcalico.org/containerID", "k8s.ovn.org/pod-networks"),
      ...annotations("k8s.v1.cni.cncf.io/network*-status", "cloud.google.com/neg-status", "cattle.io/status"),
      ...annotations("autoscaling.alpha.kubernetes.io/conditions", "autoscaling.alpha.kubernetes.io/current-metrics"),
      ...annotations("kubernetes.io/service-account.uid", "lifecycle.cattle.io/*", "batch.kubernetes.io/job-tracking"),
      ...labels("olm.operatorgroup.uid/*", "kubernetes.io/legacy-token-*"),
    ],
  },
  {
    // Without these the tool would no longer know the object for its own.
    reason: "the deployer's bookkeeping",
    paths: [
      ...annotations("meta.helm.sh/release-*", "argocd.argoproj.io/tracking-id"),
      ...labels("*.toolkit.fluxcd.io/name", "*.toolkit.fluxcd.io/namespace"),
    ],
  },
  {
    reason: "the deployer's bookkeeping",
    paths: labels("app.kubernetes.io/managed-by"),
    when: ({ difference, live }) =>
      difference.live === "Helm" && live.metadata.annotations?.["meta.helm.sh/release-name"] !== undefined,
  },
  {
    reason: "a controller's finalizer",
    paths: ["metadata.finalizers"],
    when: ({ difference }) => /(^|\.)(kubernetes|k8s|cattle)\.io\//.test(String(difference.live)),
  },
  {
    reason: "the volume controller",
    kinds: ["PersistentVolumeClaim"],
    paths: ["spec.volumeName"],
    when: ({ live }) => live.metadata.annotations?.["pv.kubernetes.io/bound-by-controller"] === "yes",
  },
  {
    reason: "a CA injector",
    paths: ["webhooks[*].clientConfig.caBundle", "spec.conversion.webhook.clientConfig.caBundle", "spec.caBundle"],
    when: ({ declared }) => Object.keys(declared.metadata.annotations ?? {}).some((key) => /\/inject-.*ca/.test(key)),
  },
];

/**
 * `imagePullSecrets` is atomic, so its owner says nothing. OpenShift also names its secret in an annotation or in
 * `secrets`.
 */
function isOpenShiftPullSecret({ difference, live, managers }: RuleContext): boolean {
  const name = textAt(difference.live, "name") ?? "";
  const itemKey = JSON.stringify(`k:${JSON.stringify({ name })}`);
  return (
    name.startsWith(`${live.metadata.name}-dockercfg-`) &&
    (live.metadata.annotations?.["openshift.io/internal-registry-pull-secret-ref"] === name ||
      (listAt(live, "secrets").some((secret) => field(secret, "name") === name) &&
        managers.some(
          ({ name: manager, entry }) =>
            manager.startsWith("openshift") && JSON.stringify(entry.fieldsV1).includes(itemKey),
        )))
  );
}

type ParsedWrite = KnownWrite & { patterns: PathPattern[] };
type Lookup = (context: RuleContext, owners?: readonly FieldManager[]) => string | undefined;

const parsedWrites = new Map<KnownWrite, ParsedWrite>();

function parsed(write: KnownWrite): ParsedWrite {
  const result = parsedWrites.get(write) ?? { ...write, patterns: write.paths.map(parsePathPattern) };
  parsedWrites.set(write, result);
  return result;
}

function lookupIn(writes: KnownWrite[]): Lookup {
  // Every difference of every object is looked up, so the few entries that could apply are found once.
  const shortlists = new Map<string, ParsedWrite[]>();
  const shortlist = (kind: string, top: Path): ParsedWrite[] => {
    const key = `${kind} ${top.length} ${fieldPathOf(top)}`;
    const known = shortlists.get(key);
    if (known) return known;
    const found = writes
      .filter(({ kinds }) => kinds?.includes(kind) ?? true)
      .map(parsed)
      .filter(({ patterns }) => patterns.some((pattern) => covers(pattern.slice(0, top.length), top)));
    shortlists.set(key, found);
    return found;
  };
  return (context, owners = []) => {
    const { difference, live } = context;
    const top = difference.path.slice(
      0,
      difference.path[0] === "spec" && typeof difference.path[1] === "string" ? 2 : 1,
    );
    return shortlist(groupKind(live), top).find(
      ({ patterns, fieldManagers, overwrites, anyOwner, when }) =>
        (overwrites || difference.change === "added") &&
        (anyOwner || !owners.some(({ role }) => role === "person")) &&
        (!fieldManagers || owners.some(({ name }) => matchesAnyGlob(fieldManagers, name))) &&
        patterns.some((pattern) => covers(pattern, difference.path)) &&
        (when?.(context) ?? true),
    )?.reason;
  };
}

/** Every entry. Its paths are parsed only when its kind is met, so a test parses them all. */
export const KNOWN_WRITES = [BOOKKEEPING, DEPLOYERS_LABELS, COUNTERS, CONTROLLERS, ROUTE_LISTS, SERVER_ASSIGNED].flat();

export const matchBookkeeping = lookupIn(BOOKKEEPING);
export const matchDeployerLabel = lookupIn(DEPLOYERS_LABELS);
export const matchCounter = lookupIn(COUNTERS);
export const matchController = lookupIn(CONTROLLERS);
export const matchRouteList = lookupIn([ROUTE_LISTS]);
export const matchServerAssigned = lookupIn(SERVER_ASSIGNED);
