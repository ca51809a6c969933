import { isBuiltIn } from "../../kube/kinds";
import { meetsRequirement } from "../../kube/label-selector";
import { field, isFields, leavesOf, listAt, textAt, type KubeObject } from "../../kube/object";

// Whether a cluster-scoped object reaches into a namespace. It must single the namespace out: what applies to the whole
// cluster alike would otherwise be reported to every team.

/** A namespace's labels, by its name. */
export type Namespaces = ReadonlyMap<string, Record<string, string>>;

const NAMES_NAMESPACE = /namespaces?$/i;
const EXCLUDES = /exclu|except|ignore|deny|denied/i;
/** The user of one ServiceAccount, the group of a namespace's, and the group of all. */
const ACCOUNTS = /^system:serviceaccounts?(?::([^:]+)|$)/;

const WAYS: [name: string, reaches: (body: unknown, namespaces: Namespaces) => boolean][] = [
  [
    "it names the namespace, as a subject, a claim or a webhook's Service does",
    (body, namespaces) =>
      leavesOf(body).some(([at, text]) => {
        const keys = at.filter((step) => typeof step === "string");
        return namespaces.has(text) && NAMES_NAMESPACE.test(keys.at(-1) ?? "") && !EXCLUDES.test(keys.join(" "));
      }),
  ],
  [
    "it binds the namespace's ServiceAccounts as users or as a group",
    (body, namespaces) =>
      listAt(body, "subjects").some((subject) => {
        const [isAccount, namespace] = ACCOUNTS.exec(textAt(subject, "name") ?? "") ?? [];
        return isAccount && (namespace === undefined || namespaces.has(namespace));
      }),
  ],
  [
    "it selects the namespace by a label that it has",
    (body, namespaces) =>
      selectorsIn(body).some((selector) => [...namespaces.values()].some((labels) => singlesOut(selector, labels))),
  ],
];

export function reachesInto(object: KubeObject, namespaces: Namespaces): boolean {
  const body = { ...object, metadata: undefined, status: undefined };
  return WAYS.some(([, reaches]) => reaches(body, namespaces));
}

/** Whether the object is worth reading, by the names of the fields that its metadata lists. */
export function mayReach(object: KubeObject): boolean {
  const { managedFields } = object.metadata;
  // A custom resource's lists are mostly atomic, and then managedFields do not look inside.
  return !isBuiltIn(object) || !managedFields || /"f:(namespace|subjects|claimRef)/.test(JSON.stringify(managedFields));
}

/** The ClusterRole that a binding grants. */
export function clusterRoleOf(binding: KubeObject): string | undefined {
  return textAt(binding, "roleRef", "kind") === "ClusterRole" ? textAt(binding, "roleRef", "name") : undefined;
}

function selectorsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(selectorsIn);
  return Object.entries(isFields(value) ? value : {}).flatMap(([key, inner]) => {
    if (EXCLUDES.test(key)) return [];
    return key === "namespaceSelector" ? [inner] : selectorsIn(inner);
  });
}

function singlesOut(selector: unknown, labels: Record<string, string>): boolean {
  const matchLabels = field(selector, "matchLabels");
  const requirements = [
    ...Object.entries(isFields(matchLabels) ? matchLabels : {}).map(([key, it]) => ({
      key,
      operator: "In",
      values: [it],
    })),
    ...listAt(selector, "matchExpressions"),
  ];
  const wantsLabel = (requirement: unknown) => ["In", "Exists"].includes(textAt(requirement, "operator") ?? "");
  return requirements.some(wantsLabel) && requirements.every((requirement) => meetsRequirement(labels, requirement));
}
