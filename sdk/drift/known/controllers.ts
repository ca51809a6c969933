import { matchesAnyGlob } from "../../kube/glob";
import { CRD } from "../../kube/kinds";
import { field, groupKind, isFields, listAt, textAt, type KubeObject } from "../../kube/object";
import { trailOf, type Path } from "../../kube/path";
import { covers, parsePathPattern } from "../../kube/path-pattern";
import type { Difference } from "../compare/compare";
import type { Writer } from "../field-managers";
import { AUTONAMED, LAST_APPLIED, MARK_PREFIX, MARKS } from "../stored/annotations";

export interface Situation {
  difference: Difference;
  declared: KubeObject;
  live: KubeObject;
  writers: readonly Writer[];
}

/** Something that the cluster's machinery, or a tool's bookkeeping, writes. */
interface Job {
  reason: string;
  /** @default any kind */
  kinds?: string[];
  paths: string[];
  /** @default any field manager */
  managers?: string[];
  /** Whether it also changes and removes declared values. */
  overwrites?: boolean;
  /** Whether it holds even when a person's tool owns the field. */
  anyOwner?: boolean;
  when?: (situation: Situation) => boolean;
}

const annotations = (...keys: string[]): string[] => keys.map((key) => `metadata.annotations["${key}"]`);
const labels = (...keys: string[]): string[] => keys.map((key) => `metadata.labels["${key}"]`);
const WEBHOOKS = ["Mutating", "Validating"].map((type) => `${type}WebhookConfiguration.admissionregistration.k8s.io`);
const ROLLOUTS = ["rollouts-controller", "argo-rollouts", "gatewayapi-plugin*"];
const JOB_LABELS = ["controller-uid", "job-name"].flatMap((key) => [key, `batch.kubernetes.io/${key}`]);

/** Notes that tools keep on an object, which configure nothing. */
const BOOKKEEPING: Job[] = [
  { reason: "kubectl's bookkeeping", paths: annotations(LAST_APPLIED, "kubernetes.io/change-cause"), anyOwner: true },
  {
    reason: "Plumbline's bookkeeping",
    paths: annotations(...Object.values(MARKS).map((key) => `${key}*`)),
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
    paths: annotations("pulumi.com/patchForce"),
    anyOwner: true,
    when: ({ live }) => Object.keys(live.metadata.annotations ?? {}).some((key) => key.startsWith(MARK_PREFIX)),
  },
  {
    reason: "Pulumi's bookkeeping",
    paths: labels("app.kubernetes.io/managed-by"),
    anyOwner: true,
    when: ({ difference }) => difference.live === "pulumi",
  },
];

/** What deploy tools add to a manifest on its way to the cluster. */
const DEPLOYERS_LABELS: Job[] = [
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
const COUNTERS: Job[] = [
  {
    reason: "the controller's count of revisions",
    paths: annotations("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"),
    overwrites: true,
  },
];

/** Each is owned as one value, so the controller's next write makes it the owner of everyone's changes there. */
const ROUTE_LISTS: Job = {
  reason: "progressive delivery",
  paths: ["spec.http", "spec.tls", "spec.tcp", "spec.rules", "spec.backends"],
  managers: ROLLOUTS,
  overwrites: true,
};

const CONTROLLERS: Job[] = [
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
    managers: ["vpa-*", "updater"],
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
    managers: ["pilot-discovery", "kube-webhook-certgen"],
    overwrites: true,
  },
  {
    reason: "the platform keeps webhooks off its own namespaces",
    kinds: WEBHOOKS,
    paths: ["webhooks[*].namespaceSelector"],
    managers: ["admissionsenforcer"],
  },
  {
    reason: "a controller fills the empty Secret",
    kinds: ["Secret"],
    paths: ["data"],
    overwrites: true,
    when: ({ declared }) => Object.values(isFields(declared.data) ? declared.data : {}).every((value) => value === ""),
  },
  { reason: "the token controller", kinds: ["Secret"], paths: ["data"], managers: ["kube-controller-manager", "k3s"] },
  {
    reason: "a CA injector",
    kinds: ["ConfigMap"],
    paths: ['data["service-ca.crt"]', 'data["ca-bundle.crt"]'],
    managers: ["service-ca-operator", "cluster-network-operator*"],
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
    managers: ["kube-controller-manager", "openshift-controller-manager", "openshift.io/*"],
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
    managers: ["kube-controller-manager", "kube-scheduler", "k3s"],
  },
  {
    reason: "the node controller",
    kinds: ["Node"],
    paths: ["spec.podCIDR*", "spec.providerID", 'spec.taints[key="node.*"]'],
  },
  { reason: "progressive delivery", paths: ["spec"], managers: ["flagger"], overwrites: true },
  {
    reason: "progressive delivery",
    paths: [
      ...["spec.selector.rollouts-pod-template-hash", "spec.subsets[*].labels.rollouts-pod-template-hash"],
      "spec.replicas",
    ],
    managers: ROLLOUTS,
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
    managers: ["kueue*"],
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

/** What is the cluster's by its place alone. It counts only where ownership cannot be trusted, as in a copy. */
const CLUSTERS_OWN: Job[] = [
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

/** The list is owned as one value, so the platform's other record of the secret is the evidence. */
function isOpenShiftPullSecret({ difference, live, writers }: Situation): boolean {
  const name = textAt(difference.live, "name") ?? "";
  const record = JSON.stringify(`k:${JSON.stringify({ name })}`);
  return (
    name.startsWith(`${live.metadata.name}-dockercfg-`) &&
    (live.metadata.annotations?.["openshift.io/internal-registry-pull-secret-ref"] === name ||
      (listAt(live, "secrets").some((secret) => field(secret, "name") === name) &&
        writers.some(
          ({ name: manager, entry }) =>
            manager.startsWith("openshift") && JSON.stringify(entry.fieldsV1).includes(record),
        )))
  );
}

type Lookup = (situation: Situation, owners?: readonly Writer[]) => string | undefined;

function lookupIn(jobs: Job[]): Lookup {
  const table = jobs.map((job) => ({ ...job, patterns: job.paths.map(parsePathPattern) }));
  // Every difference of every object is looked up, so the few jobs that could apply are found once.
  const shortlists = new Map<string, typeof table>();
  const shortlist = (kind: string, top: Path): typeof table => {
    const key = `${kind} ${top.length} ${trailOf(top)}`;
    const known = shortlists.get(key);
    if (known) return known;
    const found = table.filter(
      ({ kinds, patterns }) =>
        (kinds?.includes(kind) ?? true) && patterns.some((pattern) => covers(pattern.slice(0, top.length), top)),
    );
    shortlists.set(key, found);
    return found;
  };
  return (situation, owners = []) => {
    const { difference, live } = situation;
    const top = difference.path.slice(
      0,
      difference.path[0] === "spec" && typeof difference.path[1] === "string" ? 2 : 1,
    );
    return shortlist(groupKind(live), top).find(
      ({ patterns, managers, overwrites, anyOwner, when }) =>
        (overwrites || difference.change === "added") &&
        (anyOwner || !owners.some(({ role }) => role === "person")) &&
        (!managers || owners.some(({ name }) => matchesAnyGlob(managers, name))) &&
        patterns.some((pattern) => covers(pattern, difference.path)) &&
        (when?.(situation) ?? true),
    )?.reason;
  };
}

export const asBookkeeping = lookupIn(BOOKKEEPING);
export const asDeployersLabel = lookupIn(DEPLOYERS_LABELS);
export const asCounter = lookupIn(COUNTERS);
export const asControllersJob = lookupIn(CONTROLLERS);
export const asControllersList = lookupIn([ROUTE_LISTS]);
export const asClustersOwn = lookupIn(CLUSTERS_OWN);
