import { meetsRequirement } from "../kube/label-selector";
import { field, listAt, textAt, valueAt, type KubeObject } from "../kube/object";
import { addQuantities, ZERO, type Quantity } from "../kube/quantity";
import { podTotal, readResourceList, SIDES, type PodAmounts, type Side } from "./amounts";
import { qosClass } from "./qos";

/** What an object counts for in a ResourceQuota, by the quota's names, such as `requests.cpu`. */
export type Usage = ReadonlyMap<string, Quantity>;

/** A Pod as admission leaves it. */
export interface AdmittedPod {
  spec: unknown;
  amounts: PodAmounts;
}

const ONE: Quantity = { nanos: 10n ** 9n, notation: "decimal" };
const COMPUTE = ["cpu", "memory", "ephemeral-storage"];

export function podUsage({ spec, amounts }: AdmittedPod): Usage {
  const total = podTotal(amounts);
  const usage = new Map(["pods", "count/pods"].map((name) => [name, ONE]));
  const overhead = new Map(readResourceList(field(spec, "overhead")));
  for (const side of SIDES) {
    for (const [resource, { quantity }] of total[side]) {
      const charged = addQuantities(quantity, overhead.get(resource) ?? ZERO);
      for (const name of quotaNames(side, resource)) usage.set(name, charged);
    }
  }
  return usage;
}

export function claimUsage(claim: unknown): Usage {
  const requests = new Map(readResourceList(valueAt(claim, ["spec", "resources", "requests"])));
  const amounts = Object.entries({ persistentvolumeclaims: ONE, "requests.storage": requests.get("storage") ?? ZERO });
  const storageClass = textAt(claim, "spec", "storageClassName");
  const ofClass = storageClass ? amounts : [];
  return new Map([
    ...amounts,
    ["count/persistentvolumeclaims", ONE],
    ...ofClass.map(([name, it]) => [`${storageClass}.storageclass.storage.k8s.io/${name}`, it] as const),
  ]);
}

/** The claim template of each claim that a StatefulSet has yet to create. */
export function missingClaims(name: string, spec: unknown, replicas: number, claims: readonly KubeObject[]): unknown[] {
  const start = valueAt(spec, ["ordinals", "start"]) ?? 0;
  if (typeof start !== "number") return [];
  const existing = new Set(claims.map(({ metadata }) => metadata.name));
  return listAt(spec, "volumeClaimTemplates").flatMap((template) => {
    const prefix = textAt(template, "metadata", "name");
    const names = Array.from({ length: prefix ? replicas : 0 }, (_, index) => `${prefix}-${name}-${start + index}`);
    return names.filter((it) => !existing.has(it)).map(() => template);
  });
}

/** A quota on cpu or memory refuses a Pod in which a container has no such value, unless the Pod has its own. */
export function containersLacking(name: string, { containers, own }: PodAmounts): PodAmounts["containers"] {
  if (own && SIDES.some((side) => own[side].size > 0)) return [];
  return SIDES.flatMap((side) =>
    ["cpu", "memory"]
      .filter((resource) => quotaNames(side, resource).includes(name))
      .flatMap((resource) => containers.filter((container) => !container[side].has(resource))),
  );
}

function quotaNames(side: Side, resource: string): string[] {
  if (side === "limits") return COMPUTE.includes(resource) ? [`limits.${resource}`] : [];
  const hasShortName = COMPUTE.includes(resource) || resource.startsWith("hugepages-");
  return [`requests.${resource}`, ...(hasShortName ? [resource] : [])];
}

/** The fields of a Pod's spec that decide which scopes it is in, beside its resources. */
export const SCOPE_FIELDS = ["activeDeadlineSeconds", "priorityClassName", "affinity"];

const SCOPES = new Map<unknown, (pod: AdmittedPod, requirement: object) => boolean>([
  ["Terminating", ({ spec }) => field(spec, "activeDeadlineSeconds") != null],
  ["NotTerminating", ({ spec }) => field(spec, "activeDeadlineSeconds") == null],
  ["BestEffort", ({ amounts }) => qosClass(amounts) === "BestEffort"],
  ["NotBestEffort", ({ amounts }) => qosClass(amounts) !== "BestEffort"],
  ["CrossNamespacePodAffinity", ({ spec }) => affinityTerms(spec).some(crossesNamespaces)],
  [
    "PriorityClass",
    ({ spec }, requirement) =>
      meetsRequirement({ name: textAt(spec, "priorityClassName") || undefined }, { ...requirement, key: "name" }),
  ],
]);

/** A quota's `scopes` and `scopeSelector`, as one list of `{ scopeName, operator, values }`. */
export function scopesOf(quota: unknown): object[] {
  return [
    ...listAt(quota, "spec", "scopes").map((scopeName) => ({ scopeName, operator: "Exists" })),
    ...(listAt(quota, "spec", "scopeSelector", "matchExpressions") as object[]),
  ];
}

export function isInScope(quota: unknown, pod: AdmittedPod): boolean {
  return scopesOf(quota).every((scope) => SCOPES.get(field(scope, "scopeName"))?.(pod, scope));
}

function affinityTerms(spec: unknown): unknown[] {
  return ["podAffinity", "podAntiAffinity"].flatMap((kind) => [
    ...listAt(spec, "affinity", kind, "requiredDuringSchedulingIgnoredDuringExecution"),
    ...listAt(spec, "affinity", kind, "preferredDuringSchedulingIgnoredDuringExecution").map((it) =>
      field(it, "podAffinityTerm"),
    ),
  ]);
}

function crossesNamespaces(term: unknown): boolean {
  return listAt(term, "namespaces").length > 0 || field(term, "namespaceSelector") != null;
}
