import { InputError } from "../../validation/problems";
import type { ClusterFacts } from "../common/cluster-description";
import { divideReplicas } from "./divide";
import { preferenceFor } from "./preferences";
import type { Rules } from "./rules";
import { whyNotSelected } from "./selector";

export interface Eligibility {
  /** Sorted, and never empty. */
  eligible: string[];
  /** The reason, by cluster. */
  excluded: Record<string, string>;
}

export interface Placement {
  /** Replicas, by each cluster that gets a Deployment. */
  split: Record<string, number>;
  /** The reason, by every other cluster. */
  excluded: Record<string, string>;
}

function whyIneligible({ selector, preferences }: Rules, name: string, cluster: ClusterFacts): string | undefined {
  const preference = preferenceFor(preferences, name);
  const unselected = whyNotSelected(selector, cluster.labels);
  if (unselected !== undefined) return unselected;
  if (preference === undefined) return 'the replica preferences list neither it nor "*"';
  if (preference.maxReplicas === 0) return "its maxReplicas is 0";
  return cluster.capacity === 0 ? "its capacity is 0" : undefined;
}

function refuse(subject: string, message: string, byCluster: Record<string, string>): never {
  const lines = Object.entries(byCluster).map(([name, note]) => `\n  - ${name}: ${note}`);
  throw new InputError(subject, [{ path: "", message: message + lines.join("") }]);
}

/** The clusters that the rules allow. Throws if there is none. */
export function eligibility(subject: string, rules: Rules, clusters: Record<string, ClusterFacts>): Eligibility {
  const verdicts = Object.entries(clusters)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, cluster]) => [name, whyIneligible(rules, name, cluster)] as const);
  const eligible = verdicts.filter(([, reason]) => reason === undefined).map(([name]) => name);
  const excluded = Object.fromEntries(verdicts.flatMap(([name, reason]) => (reason ? [[name, reason]] : [])));
  if (eligible.length === 0) refuse(subject, "no cluster is eligible.", excluded);
  return { eligible, excluded };
}

export interface PlacementRequest {
  rules: Rules;
  clusters: Record<string, ClusterFacts>;
  replicas: number;
  running: Record<string, number>;
  /** `namespace/name` */
  key: string;
}

/** Chooses clusters and their shares. Throws unless every replica has a place. */
export function place(subject: string, { rules, clusters, replicas, running, key }: PlacementRequest): Placement {
  const { eligible, excluded } = eligibility(subject, rules, clusters);
  const { preferences } = rules;
  const capacity = Object.fromEntries(
    Object.entries(clusters).flatMap(([name, { capacity }]) => (capacity === undefined ? [] : [[name, capacity]])),
  );
  const { split, unplaced } = divideReplicas({ replicas, clusters: eligible, preferences, running, capacity, key });

  const shares = Object.entries(split).map(([name, share]) => {
    const { weight = 0, minReplicas = 0, maxReplicas } = preferenceFor(preferences, name) ?? {};
    const limit =
      weight === 0 ? "weight is 0" : share === maxReplicas ? "maxReplicas is reached" : "capacity is reached";
    // Scaling to zero is no request to delete the Deployment from the clusters that would run it.
    const chosen = share > 0 || (replicas === 0 && weight + minReplicas > 0);
    const whyEmpty = weight + minReplicas === 0 ? "its weight is 0" : "the other clusters take every replica";
    return { name, share, limit, chosen, whyEmpty };
  });
  if (unplaced > 0) {
    const full = shares.map(({ name, share, limit }) => [name, `takes ${share}, and its ${limit}`]);
    const message = `${unplaced} of ${replicas} replicas cannot be placed. Lower spec.replicas or raise a limit.`;
    refuse(subject, message, { ...Object.fromEntries(full), ...excluded });
  }

  const empty = shares.filter(({ chosen }) => !chosen).map(({ name, whyEmpty }) => [name, whyEmpty]);
  const leftOut: Record<string, string> = { ...excluded, ...Object.fromEntries(empty) };
  if (empty.length === shares.length) refuse(subject, "no cluster is eligible.", leftOut);
  return {
    split: Object.fromEntries(shares.filter(({ chosen }) => chosen).map(({ name, share }) => [name, share])),
    excluded: leftOut,
  };
}
