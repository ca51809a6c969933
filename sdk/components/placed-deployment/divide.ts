import { field } from "../../kube/object";
import { anything, listOf, mapOf, nonEmptyText, objectOf, required, text, wholeNumber } from "../../validation/checks";
import { Problems } from "../../validation/problems";
import { parsePreferences, preferenceFor, type ReplicaPreferences } from "./preferences";

/** What `divideReplicas` divides, and among whom. */
export interface DivisionRequest {
  /** The total. */
  replicas: number;
  /** The names of the clusters that may be used, in any order. */
  clusters: readonly string[];
  /**
   * As data, or the text of a `federation.kubernetes.io/deployment-preferences` annotation.
   * @default every cluster has weight 1
   */
  preferences?: ReplicaPreferences | string;
  /**
   * How many each cluster runs now. It keeps them unless the preferences say `rebalance`.
   * @default none
   */
  running?: Record<string, number>;
  /**
   * The most that each cluster can take.
   * @default no limit
   */
  capacity?: Record<string, number>;
  /**
   * The workload's `namespace/name`. It breaks ties, so that odd replicas do not all land in one cluster.
   * @default ""
   */
  key?: string;
}

export interface Division {
  /** Replicas by cluster, for every cluster of the request. */
  split: Record<string, number>;
  /** Replicas that no cluster can take. */
  unplaced: number;
}

interface Seat {
  name: string;
  hash: number;
  weight: number;
  minimum: number;
  limit: number;
  placed: number;
  /** Running replicas kept above the minimum. They count towards the cluster's weighted share. */
  credit: number;
}

const requestCheck = objectOf<DivisionRequest>({
  replicas: required(wholeNumber()),
  clusters: required(listOf(nonEmptyText, { unique: true })),
  preferences: anything,
  running: mapOf(wholeNumber()),
  capacity: mapOf(wholeNumber()),
  key: text,
});

/** 32-bit FNV-1, which multiplies before it mixes in each byte. */
function fnv1(value: string): number {
  return Buffer.from(value).reduce((hash, byte) => (Math.imul(hash, 0x01000193) ^ byte) >>> 0, 0x811c9dc5);
}

function countIn(counts: Record<string, number> | undefined, name: string): number | undefined {
  return field(counts, name) as number | undefined;
}

function seatsInTurn({ clusters, capacity, key = "" }: DivisionRequest, preferences: ReplicaPreferences): Seat[] {
  return clusters
    .map((name) => {
      const { weight = 0, minReplicas = 0, maxReplicas } = preferenceFor(preferences, name) ?? { maxReplicas: 0 };
      const limit = Math.min(maxReplicas ?? Infinity, countIn(capacity, name) ?? Infinity);
      return { name, hash: fnv1(name + key), weight, minimum: minReplicas, limit, placed: 0, credit: 0 };
    })
    .sort((a, b) => b.weight - a.weight || a.hash - b.hash || (a.name < b.name ? -1 : 1));
}

/** Deals out replicas by weight, in rounds, and returns how many are left. */
function dealByWeight(seats: Seat[], replicas: number): number {
  let remaining = replicas;
  let inPlay = seats.filter(({ weight }) => weight > 0);
  while (remaining > 0 && inPlay.length > 0) {
    // Replicas times a weight can pass the range in which numbers are exact.
    const pot = BigInt(remaining);
    const totalWeight = inPlay.reduce((sum, { weight }) => sum + BigInt(weight), 0n);
    const stillIn: Seat[] = [];
    for (const seat of inPlay) {
      const due = Math.min(Number((pot * BigInt(seat.weight) + totalWeight - 1n) / totalWeight), remaining);
      const fromCredit = Math.min(due, seat.credit);
      const added = Math.min(due - fromCredit, seat.limit - seat.placed);
      seat.credit -= fromCredit;
      seat.placed += added;
      remaining -= added;
      if (fromCredit + added === due) stillIn.push(seat);
    }
    inPlay = stillIn;
  }
  return remaining;
}

/**
 * Divides replicas among clusters as Kubernetes Federation did: minimums first, then what already runs, then the
 * rest by weight, never above a cluster's maximum or capacity.
 *
 * @throws if the request or the preferences are malformed
 */
export function divideReplicas(request: DivisionRequest): Division {
  const problems = new Problems("divideReplicas");
  required(requestCheck)(problems, "", request);
  problems.throwIfAny();
  const preferences = parsePreferences(request.preferences, "divideReplicas", "preferences");
  const seats = seatsInTurn(request, preferences);

  let remaining = request.replicas;
  for (const seat of seats) {
    seat.placed = Math.min(seat.minimum, seat.limit, remaining);
    remaining -= seat.placed;
  }
  for (const seat of preferences.rebalance ? [] : seats) {
    const keepable = Math.min(countIn(request.running, seat.name) ?? 0, seat.limit);
    seat.credit = Math.max(0, Math.min(keepable - seat.placed, remaining));
    seat.placed += seat.credit;
    remaining -= seat.credit;
  }
  const unplaced = dealByWeight(seats, remaining);

  const byName = seats.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return { split: Object.fromEntries(byName.map(({ name, placed }) => [name, placed])), unplaced };
}
