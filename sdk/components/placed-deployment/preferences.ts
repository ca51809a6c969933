import { field, isFields, type Fields } from "../../kube/object";
import { mapOf, objectOf, trueOrFalse, wholeNumber } from "../../validation/checks";
import { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { checked, readJson, withFieldNames } from "./annotation-json";

/** One cluster's share of the replicas. */
export interface ClusterPreference {
  /** @default 0 */
  minReplicas?: number;
  /** @default no limit */
  maxReplicas?: number;
  /**
   * Its share of what is left after the minimums, relative to the other clusters.
   * @default 0
   */
  weight?: number;
}

/** How replicas are divided among clusters. */
export interface ReplicaPreferences {
  /**
   * Whether running replicas may move to another cluster to meet the weights.
   * @default false
   */
  rebalance?: boolean;
  /** By cluster name. `*` covers the clusters that are not listed; without it they get nothing. */
  clusters?: Record<string, ClusterPreference>;
}

/** These are 64-bit in the annotation, where a huge maximum is a usual way to say "no limit". */
const count = wholeNumber(0, 2 ** 63);

function checkBounds(problems: Problems, path: string, { minReplicas, maxReplicas }: Fields): void {
  if (typeof minReplicas === "number" && typeof maxReplicas === "number" && minReplicas > maxReplicas) {
    problems.invalid(childPath(path, "minReplicas"), minReplicas, `It is above maxReplicas, ${maxReplicas}.`);
  }
}

const preferencesCheck = objectOf<ReplicaPreferences>({
  rebalance: trueOrFalse,
  clusters: mapOf(objectOf<ClusterPreference>({ minReplicas: count, maxReplicas: count, weight: count }, checkBounds)),
});

function withCanonicalNames(problems: Problems, path: string, value: unknown): unknown {
  const top = withFieldNames(problems, path, value, ["rebalance", "clusters"]);
  if (!isFields(top) || !isFields(top.clusters)) return top;
  const clusters = Object.entries(top.clusters).map(([name, entry]) => {
    const at = childPath(childPath(path, "clusters"), name);
    return [name, withFieldNames(problems, at, entry, ["minReplicas", "maxReplicas", "weight"])];
  });
  return { ...top, clusters: Object.fromEntries(clusters) };
}

/**
 * Reads preferences, given as data or as the annotation's text. Absent ones mean an even spread. Malformed ones
 * throw an `InputError`: falling back to the even spread would put a restricted workload everywhere.
 */
export function parsePreferences(preferences: unknown, subject: string, path: string): ReplicaPreferences {
  if (preferences === undefined) return { clusters: { "*": { weight: 1 } } };
  const problems = new Problems(subject);
  const example = '{"clusters":{"*":{"weight":1}}}';
  const value = typeof preferences === "string" ? readJson(problems, path, preferences, example) : preferences;
  const named = withCanonicalNames(problems, path, value);
  const parsed = checked<ReplicaPreferences>(problems, path, named, preferencesCheck);
  problems.throwIfAny();
  return parsed;
}

/** The entry that covers a cluster, if one does. */
export function preferenceFor({ clusters }: ReplicaPreferences, cluster: string): ClusterPreference | undefined {
  return (field(clusters, cluster) ?? field(clusters, "*")) as ClusterPreference | undefined;
}
