import {
  isSure,
  SIDES,
  withOwnRequests,
  type Amount,
  type Consumer,
  type PodAmounts,
  type Requirements,
  type Side,
} from "./amounts";
import type { LimitRange } from "./limit-range";

/** A default that the Pod takes and on which LimitRanges disagree. */
export interface Dispute {
  side: Side;
  resource: string;
  offers: Amount[];
}

export function findDisputes(pod: PodAmounts, ranges: readonly LimitRange[]): Dispute[] {
  return SIDES.flatMap((side) =>
    [...new Set(ranges.flatMap(({ defaults }) => [...defaults[side].keys()]))].sort().flatMap((resource) => {
      const offers = ranges.flatMap(({ defaults }) => defaults[side].get(resource) ?? []);
      const taken = pod.containers.some((container) => isSure(container, resource) && !container[side].has(resource));
      return taken && new Set(offers.map(({ quantity }) => quantity.nanos)).size > 1
        ? [{ side, resource, offers }]
        : [];
    }),
  );
}

/**
 * Every Pod that admission may make of this one. The server applies LimitRanges in no fixed order and the first default
 * wins, so there is one outcome for each way in which an order can settle the disputes.
 */
export function possibleOutcomes(pod: PodAmounts, ranges: readonly LimitRange[], disputes: Dispute[]): PodAmounts[] {
  return orders(ranges, disputes).map((first) => {
    const defaults = [...first, ...ranges].map((range) => range.defaults);
    const containers = pod.containers.map((container) => defaults.reduce<Consumer>(fillGaps, container));
    // The server fills in the Pod's own requests once more after admission.
    return withOwnRequests({ ...pod, containers });
  });
}

function orders(ranges: readonly LimitRange[], open: Dispute[]): LimitRange[][] {
  if (open.length === 0) return [[]];
  const tried = new Set<string>();
  return ranges.flatMap((range) => {
    const offers = open.map(({ side, resource }) => range.defaults[side].get(resource)?.quantity.nanos);
    const left = open.filter((_, index) => offers[index] === undefined);
    if (left.length === open.length || tried.has(offers.join())) return [];
    tried.add(offers.join());
    return orders(ranges, left).map((rest) => [range, ...rest]);
  });
}

function fillGaps(container: Consumer, defaults: Requirements): Consumer {
  return {
    ...container,
    requests: new Map([...defaults.requests, ...container.requests]),
    limits: new Map([...defaults.limits, ...container.limits]),
  };
}
