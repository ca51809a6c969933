import type { Fields } from "../../kube/object";
import { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import type { ClusterFacts } from "../common/cluster-description";
import { eligibility } from "./place";
import type { Rules } from "./rules";

export interface KarmadaRequest {
  name: string;
  rules: Rules;
  /** Absent when every member of the fleet is a candidate. */
  clusters?: Record<string, ClusterFacts>;
  propagateDeps?: boolean;
}

function refuseInexpressible(subject: string, { selector, preferences }: Rules): void {
  const problems = new Problems(subject);
  for (const { key, operator } of selector) {
    if (operator !== "Gt" && operator !== "Lt") continue;
    problems.add("cluster selector", `Karmada cannot express "${key} ${operator}". List the values with "In".`);
  }
  const entries = Object.entries(preferences.clusters ?? {});
  // To Karmada an empty list of clusters means all of them.
  if (entries.length === 0) problems.add("replica preferences", "no cluster is eligible, since none is listed.");
  for (const [name, { minReplicas = 0, maxReplicas, weight = 0 }] of entries) {
    const path = childPath("replica preferences: clusters", name);
    if (minReplicas > 0) problems.add(path, "Karmada cannot express minReplicas. Use weights alone.");
    if (maxReplicas !== undefined) problems.add(path, "Karmada cannot express maxReplicas. Use weights alone.");
    if (weight === 0) problems.add(path, "Karmada cannot express weight 0. Give 1 or more, or leave the cluster out.");
  }
  problems.throwIfAny();
}

/** The spec of the PropagationPolicy that says what the rules say, and why each known cluster is not in it. */
export function renderPropagation(
  subject: string,
  { name, rules, clusters, propagateDeps }: KarmadaRequest,
): { spec: Fields; excluded: Record<string, string> } {
  refuseInexpressible(subject, rules);
  const { "*": others, ...listed } = rules.preferences.clusters ?? {};
  const names = Object.keys(listed).sort();
  const known = clusters && eligibility(subject, rules, clusters);

  const clusterNames = known?.eligible ?? (others ? undefined : names);
  const matchExpressions = rules.selector.map(({ key, operator, values }) => ({
    key,
    operator,
    ...(values.length > 0 && { values }),
  }));
  const clusterAffinity = {
    ...(clusterNames && { clusterNames }),
    ...(matchExpressions.length > 0 && { labelSelector: { matchExpressions } }),
  };
  const staticWeightList = [
    ...names.map((cluster) => ({ targetCluster: { clusterNames: [cluster] }, weight: listed[cluster]?.weight })),
    ...(others ? [{ targetCluster: { exclude: names }, weight: others.weight }] : []),
  ];

  const spec = {
    resourceSelectors: [{ apiVersion: "apps/v1", kind: "Deployment", name }],
    ...(propagateDeps !== undefined && { propagateDeps }),
    placement: {
      ...(Object.keys(clusterAffinity).length > 0 && { clusterAffinity }),
      replicaScheduling: {
        replicaSchedulingType: "Divided",
        replicaDivisionPreference: "Weighted",
        // Without a list Karmada weighs all clusters equally, which is what "*" alone says.
        ...(names.length > 0 && { weightPreference: { staticWeightList } }),
      },
    },
  };
  return { spec, excluded: known?.excluded ?? {} };
}
