import { pluralOf } from "../../kube/kinds";
import { groupOf, type KindRef } from "../../kube/object";

export const AGGREGATE_TO_EDIT = { "rbac.authorization.kubeflow.org/aggregate-to-kubeflow-edit": "true" };

/** Cluster-wide, so it has the namespace. The dots keep `a-b` and `c` apart from `a` and `b-c`. */
export function editorRoleName(name: string, namespace: string): string {
  return `spark-history-editor.${namespace}.${name}`;
}

/** Rules for exactly the kinds that the component made. */
export function editorRules(kinds: readonly KindRef[]) {
  const verbs = ["create", "delete", "get", "list", "patch", "update", "watch"];
  return [...new Set(kinds.map(groupOf))].sort().map((group) => ({
    apiGroups: [group],
    resources: [...new Set(kinds.filter((kind) => groupOf(kind) === group).map(({ kind }) => pluralOf(kind)))].sort(),
    verbs,
  }));
}
