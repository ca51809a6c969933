import { groupKind, groupOf, type KindRef, type Location } from "./object";

/** Each built-in API group, with the kinds in it that have no namespace. */
const CLUSTER_SCOPED = new Map(
  Object.entries<string[]>({
    "": ["ComponentStatus", "Namespace", "Node", "PersistentVolume"],
    "admissionregistration.k8s.io": [
      "MutatingAdmissionPolicy",
      "MutatingAdmissionPolicyBinding",
      "MutatingWebhookConfiguration",
      "ValidatingAdmissionPolicy",
      "ValidatingAdmissionPolicyBinding",
      "ValidatingWebhookConfiguration",
    ],
    "apiextensions.k8s.io": ["CustomResourceDefinition"],
    "apiregistration.k8s.io": ["APIService"],
    apps: [],
    "authentication.k8s.io": ["SelfSubjectReview", "TokenReview"],
    "authorization.k8s.io": ["SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"],
    autoscaling: [],
    batch: [],
    "certificates.k8s.io": ["CertificateSigningRequest", "ClusterTrustBundle", "Signer"],
    "coordination.k8s.io": [],
    "discovery.k8s.io": [],
    "events.k8s.io": [],
    "flowcontrol.apiserver.k8s.io": ["FlowSchema", "PriorityLevelConfiguration"],
    "networking.k8s.io": ["IngressClass", "IPAddress", "ServiceCIDR"],
    "node.k8s.io": ["RuntimeClass"],
    policy: [],
    "rbac.authorization.k8s.io": ["ClusterRole", "ClusterRoleBinding"],
    "resource.k8s.io": ["DeviceClass", "DeviceTaintRule", "ResourceSlice"],
    "scheduling.k8s.io": ["PriorityClass"],
    "storage.k8s.io": ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
  }),
);

/** Whether a built-in kind has a namespace. Undefined for a custom kind. */
export function isBuiltInNamespaced(ref: KindRef): boolean | undefined {
  const clusterScoped = CLUSTER_SCOPED.get(groupOf(ref));
  return clusterScoped && !clusterScoped.includes(ref.kind);
}

/** A resource as RBAC rules name it. */
export interface GroupResource {
  group: string;
  plural: string;
}

export function builtInClusterResources(): GroupResource[] {
  return [...CLUSTER_SCOPED].flatMap(([group, kinds]) => kinds.map((kind) => ({ group, plural: pluralOf(kind) })));
}

/** A kind's name in RBAC rules. Only a CRD can choose an irregular one. */
export function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;
}

/** Built-in kinds pass through Go types, which add defaults and drop zero values. Custom resources do not. */
export function isBuiltIn(ref: KindRef): boolean {
  return CLUSTER_SCOPED.has(groupOf(ref));
}

export function isPod(ref: KindRef): boolean {
  return groupKind(ref) === "Pod";
}

/** Whether a user's name for a kind, alone or with its group and in any case, names this one. */
export function namesKind(name: string, ref: KindRef): boolean {
  return [ref.kind, groupKind(ref)].some((spelling) => spelling.toLowerCase() === name.toLowerCase());
}

/** Whether a location lies in a Secret's values. */
export function isSecretData(ref: KindRef, location: Location): boolean {
  return isSecretKind(ref) && (location[0] === "data" || location[0] === "stringData");
}

export function isSecretKind(ref: KindRef): boolean {
  return groupKind(ref) === "Secret";
}

export const CRD_KIND: KindRef = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
/** As the tables spell it. */
export const CRD = groupKind(CRD_KIND);

export function isCrd(ref: KindRef): boolean {
  return groupKind(ref) === CRD;
}

/** Where most workloads keep their Pod spec, custom ones such as Argo's Rollout too. */
export const TEMPLATE_POD_SPEC = ["spec", "template", "spec"] as const;

const POD_SPECS = new Map<string, Location>([
  ["Pod", ["spec"]],
  ["Deployment.apps", TEMPLATE_POD_SPEC],
  ["StatefulSet.apps", TEMPLATE_POD_SPEC],
  ["DaemonSet.apps", TEMPLATE_POD_SPEC],
  ["ReplicaSet.apps", TEMPLATE_POD_SPEC],
  ["ReplicationController", TEMPLATE_POD_SPEC],
  ["Job.batch", TEMPLATE_POD_SPEC],
  ["CronJob.batch", ["spec", "jobTemplate", ...TEMPLATE_POD_SPEC]],
]);

/** Where a built-in kind keeps its Pod spec, if it has one. */
export function podSpecLocation(ref: KindRef): Location | undefined {
  return POD_SPECS.get(groupKind(ref));
}

export function hasPodTemplate(ref: KindRef): boolean {
  return !isPod(ref) && podSpecLocation(ref) !== undefined;
}
