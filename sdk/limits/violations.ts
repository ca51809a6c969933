import { toMillis, toUnits, ZERO, type Quantity } from "../kube/quantity";
import { consumersOf, isSure, podTotal, SIDES, sumOf, type Amount, type Consumer, type PodAmounts } from "./amounts";
import type { Bound } from "./limit-range";

interface Observed {
  /** Absent for a rule about the whole Pod. */
  consumer?: Consumer;
  resource: string;
  request?: Amount;
  limit?: Amount;
}

/** One reason for which the server refuses a Pod. */
export type Violation = Observed &
  (
    | { rule: Bound["rule"]; bound: Bound; side: "request" | "limit" }
    | { rule: "negative" | "requestAboveLimit" | "requestBelowLimit" }
    | { rule: "abovePodRequest" | "abovePodLimit"; allowed: Amount }
  );

/** Above this many units the server's thousandths would overflow, and it compares whole units. */
const MAX_MILLI_UNITS = (2n ** 63n - 1n) / 1000n;

/** What validation and the LimitRanger refuse in a defaulted Pod. Rules that rest on an unknown value are left out. */
export function findViolations(pod: PodAmounts, bounds: readonly Bound[]): Violation[] {
  const total = podTotal(pod);
  const ofBounds = bounds.flatMap((bound) => {
    const { resource } = bound;
    if (bound.type === "Container") {
      return pod.containers.filter((it) => isSure(it, resource)).flatMap((it) => breaks(bound, observe(it, resource)));
    }
    const observed = { resource, request: total.requests.get(resource), limit: total.limits.get(resource) };
    return isTotalSure(pod, resource) ? breaks(bound, observed) : [];
  });
  return [...consumersOf(pod).flatMap(inconsistencies), ...beyondOwnResources(pod), ...ofBounds];
}

/** The server divides in floating point, so a ratio that is exactly the maximum is sometimes refused. */
export function exceedsRatio(request: Quantity, limit: Quantity, ratio: Quantity): boolean {
  const scale = commonScale([request, limit, ratio]);
  const observed = Number(scale(limit)) / Number(scale(request));
  return toUnits(ratio) <= MAX_MILLI_UNITS
    ? observed * 1000 > Number(toMillis(ratio))
    : observed > Number(toUnits(ratio));
}

function breaks(bound: Bound, observed: Observed): Violation[] {
  const side = offendingSide(bound, observed.request?.quantity, observed.limit?.quantity);
  return side ? [{ ...observed, rule: bound.rule, bound, side }] : [];
}

function offendingSide({ rule, quantity }: Bound, request?: Quantity, limit?: Quantity) {
  const scale = commonScale([request ?? ZERO, limit ?? ZERO, quantity]);
  switch (rule) {
    case "min":
      if (!request || scale(request) < scale(quantity)) return "request";
      return limit && scale(limit) < scale(quantity) ? "limit" : undefined;
    case "max":
      if (!limit || scale(limit) > scale(quantity)) return "limit";
      return request && scale(request) > scale(quantity) ? "request" : undefined;
    case "maxLimitRequestRatio":
      if (!request?.nanos) return "request";
      return !limit?.nanos || exceedsRatio(request, limit, quantity) ? "limit" : undefined;
  }
}

function commonScale(quantities: Quantity[]): (quantity: Quantity) => bigint {
  return quantities.every((quantity) => toUnits(quantity) <= MAX_MILLI_UNITS) ? toMillis : toUnits;
}

function inconsistencies(consumer: Consumer): Violation[] {
  const resources = new Set(SIDES.flatMap((side) => [...consumer[side].keys()]));
  return [...resources].flatMap((resource): Violation[] => {
    if (!isSure(consumer, resource)) return [];
    const observed = observe(consumer, resource);
    // A request that the server sums from the containers' is judged with them, in beyondOwnResources.
    if (observed.request?.source === "containers") return [];
    const [request, limit] = [observed.request?.quantity.nanos, observed.limit?.quantity.nanos];
    if ((request ?? 0n) < 0n || (limit ?? 0n) < 0n) return [{ ...observed, rule: "negative" }];
    if (request === undefined) return [];
    if (limit !== undefined && request > limit) return [{ ...observed, rule: "requestAboveLimit" }];
    return request !== limit && !canOvercommit(resource) ? [{ ...observed, rule: "requestBelowLimit" }] : [];
  });
}

function beyondOwnResources(pod: PodAmounts): Violation[] {
  const { own, containers } = pod;
  if (own === undefined) return [];
  const found: Violation[] = [];
  for (const [resource, request] of sumOf(containers, "requests")) {
    if (!isTotalSure(pod, resource)) continue;
    const [ownRequest, ownLimit] = [own.requests.get(resource), own.limits.get(resource)];
    if (ownLimit && request.quantity.nanos > ownLimit.quantity.nanos) {
      found.push({ rule: "abovePodLimit", resource, request, allowed: ownLimit });
    } else if (ownRequest && request.quantity.nanos > ownRequest.quantity.nanos) {
      found.push({ rule: "abovePodRequest", resource, request, allowed: ownRequest });
    }
  }
  for (const consumer of containers.filter(({ role }) => role === "container")) {
    for (const [resource, limit] of consumer.limits) {
      const allowed = own.limits.get(resource);
      if (allowed && isSure(consumer, resource) && limit.quantity.nanos > allowed.quantity.nanos) {
        found.push({ rule: "abovePodLimit", consumer, resource, limit, allowed });
      }
    }
  }
  return found;
}

function observe(consumer: Consumer, resource: string): Observed {
  return { consumer, resource, request: consumer.requests.get(resource), limit: consumer.limits.get(resource) };
}

function isTotalSure(pod: PodAmounts, resource: string): boolean {
  return pod.allListed && consumersOf(pod).every((consumer) => isSure(consumer, resource));
}

/** Huge pages and extended resources, such as GPUs, must be requested in full. */
function canOvercommit(resource: string): boolean {
  return !resource.startsWith("hugepages-") && (!resource.includes("/") || resource.includes("kubernetes.io/"));
}
