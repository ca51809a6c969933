import { builtInClusterResources } from "../../kube/kinds";
import { derive } from "../../pulumi/inputs";
import type { OperatorApplicationArgs, OperatorManifest, OperatorRule } from "./args";
import type { OwnCrd } from "./crds";
import type { Member } from "./members";

const RBAC = "rbac.authorization.k8s.io";

interface SplitRules {
  namespaced: OperatorRule[];
  cluster: OperatorRule[];
}

/**
 * A Role cannot grant a cluster-scoped resource, and a ClusterRoleBinding grants a namespaced one everywhere. So the
 * cluster's share is only what a rule names; a wildcard reaches the operator's own kinds, but not nodes or namespaces.
 */
function splitRules(rules: OperatorRule[], crds: OwnCrd[]): SplitRules {
  const own = crds.filter(({ namespaced }) => namespaced === false);
  const clusterScoped = [...builtInClusterResources(), ...own];
  const split: SplitRules = { namespaced: [], cluster: rules.filter((rule) => rule.nonResourceURLs) };
  for (const rule of rules) {
    for (const group of rule.apiGroups ?? []) {
      const namespaced: string[] = [];
      const cluster = new Map<string, Set<string>>();
      for (const resource of rule.resources ?? []) {
        const [plural = ""] = resource.split("/");
        const matches = (plural === "*" ? own : clusterScoped.filter((known) => known.plural === plural)).filter(
          (known) => group === "*" || known.group === group,
        );
        for (const match of matches) {
          const suffixes = resource === "*" ? ["", "/status", "/finalizers"] : [resource.slice(plural.length)];
          const names = suffixes.map((suffix) => match.plural + suffix);
          cluster.set(match.group, new Set([...(cluster.get(match.group) ?? []), ...names]));
        }
        if (matches.length === 0 || plural === "*" || group === "*") namespaced.push(resource);
      }
      if (namespaced.length > 0) split.namespaced.push({ ...rule, apiGroups: [group], resources: namespaced });
      for (const [each, names] of cluster) split.cluster.push({ ...rule, apiGroups: [each], resources: [...names] });
    }
  }
  return split;
}

/** The narrowest roles and bindings that give the subjects `rules` where the operator watches. */
export function renderRbac(args: OperatorApplicationArgs, name: string, subjects: unknown, crds: OwnCrd[]): Member[] {
  const { rules = [], clusterRules = [], watchNamespaces = "own" } = args;
  const split = watchNamespaces === "all" ? { namespaced: [], cluster: rules } : splitRules(rules, crds);

  const grant = (
    kind: string,
    metadata: OperatorManifest["metadata"],
    rules: OperatorRule[],
    key?: string,
  ): Member[] => {
    const apiVersion = `${RBAC}/v1`;
    const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
    const manifests = [
      { apiVersion, kind, metadata, rules },
      { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects },
    ];
    return rules.length === 0
      ? []
      : manifests.map((manifest) => ({ manifest, key, list: "operator", source: "rules" }));
  };

  // The same operator may be installed in several namespaces, and a ClusterRole's name is shared by all.
  const clusterName = derive(args.namespace, (namespace) => `${name}:${namespace}`);
  const places = Array.isArray(watchNamespaces) ? watchNamespaces.map((namespace) => ({ namespace })) : [{}];
  return [
    ...places.flatMap((place) => grant("Role", { name, ...place }, split.namespaced)),
    ...grant("ClusterRole", { name: clusterName }, [...split.cluster, ...clusterRules], `${name}:cluster`),
  ];
}
