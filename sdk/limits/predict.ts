import { valueAt, type Location } from "../kube/object";
import { formatQuantity } from "../kube/quantity";
import { consumersOf, isSure, readAmounts, type Amount, type Consumer, type PodAmounts, type Side } from "./amounts";
import { findDisputes, possibleOutcomes, type Dispute } from "./defaults";
import type { EffectiveRequirements, EffectiveResources, EffectiveValue } from "./effective";
import { explainDispute, explainViolation } from "./explain";
import { readLimitRange, type LimitRange } from "./limit-range";
import { qosClass } from "./qos";
import { findViolations, type Violation } from "./violations";

export interface Rejection {
  rule: Violation["rule"];
  resource: string;
  /** Of the container in the Pod spec; empty for the whole Pod. */
  location: Location;
  /** The numbers and the ways out. */
  message: string;
}

export interface Prediction {
  /** `undetermined` depends on the order of LimitRanges, and `unknown` on a value that is not known yet. */
  verdict: "admitted" | "rejected" | "undetermined" | "unknown";
  /** Absent while a value that it needs is not known. */
  effective?: EffectiveResources;
  /** Why the server refuses the Pod or, if the verdict is `undetermined`, why it may. */
  rejections: Rejection[];
  /** One message for each default on which LimitRanges disagree. */
  undetermined: string[];
}

/**
 * What the server's defaulting, LimitRanger and validation make of a Pod's resources. `limitRanges` are stored objects
 * or manifests. Either argument may have UNKNOWN, and nothing is said that depends on it.
 * @param secrets places in the Pod spec whose values must stay out of the messages
 */
export function predictResources(
  podSpec: unknown,
  limitRanges: readonly unknown[],
  secrets: readonly Location[] = [],
): Prediction {
  const ranges = readAll(limitRanges);
  if (ranges === undefined) return { verdict: "unknown", rejections: [], undetermined: [] };

  const pod = readAmounts(podSpec);
  const disputes = findDisputes(pod, ranges);
  const outcomes = possibleOutcomes(pod, ranges, disputes);
  const bounds = ranges.flatMap((range) => range.bounds);
  const violations = outcomes.map((outcome) => findViolations(outcome, bounds));
  const known = isKnown(pod);
  const named = pod.containers.every(({ name }) => name !== undefined);

  const refused = violations.filter((found) => found.length > 0).length;
  const secret = hasSecretResources(podSpec, secrets);
  const rejections = violations.flat().map((violation): Rejection => {
    const { rule, resource, consumer } = violation;
    return { rule, resource, location: consumer?.location ?? [], message: explainViolation(violation, secret) };
  });
  return {
    verdict: refused === outcomes.length ? "rejected" : refused > 0 ? "undetermined" : known ? "admitted" : "unknown",
    effective: known && named ? summarise(outcomes, disputes) : undefined,
    rejections: [...new Map(rejections.map((rejection) => [rejection.message, rejection])).values()],
    undetermined: disputes.map(explainDispute),
  };
}

/** The resources of each Pod that admission may make of a spec. None while a value that they need is not known. */
export function possiblePods(podSpec: unknown, limitRanges: readonly unknown[]): PodAmounts[] {
  const [pod, ranges] = [readAmounts(podSpec), readAll(limitRanges)];
  return ranges && isKnown(pod) ? possibleOutcomes(pod, ranges, findDisputes(pod, ranges)) : [];
}

/** By name. Undefined if one of them cannot be read. */
function readAll(limitRanges: readonly unknown[]): LimitRange[] | undefined {
  const read = limitRanges.map((object, index) => readLimitRange(object, `limitRanges[${index}]`));
  const ranges = read.filter((range) => range !== undefined).sort((a, b) => (a.name < b.name ? -1 : 1));
  return ranges.length < read.length ? undefined : ranges;
}

function isKnown(pod: PodAmounts): boolean {
  return pod.allListed && consumersOf(pod).every((consumer) => isSure(consumer));
}

/** Whether any of `secrets` covers a container's name or resources, or the Pod's own. */
export function hasSecretResources(podSpec: unknown, secrets: readonly Location[]): boolean {
  return secrets.some((location) => {
    const [list, , key] = location;
    if (valueAt(podSpec, location) === undefined) return false;
    if (list === undefined || list === "resources") return true;
    return (
      (list === "containers" || list === "initContainers") && [undefined, "name", "resources"].some((it) => it === key)
    );
  });
}

function summarise(outcomes: PodAmounts[], disputes: Dispute[]): EffectiveResources {
  const classes = [...new Set(outcomes.map(qosClass))];
  const [pod] = outcomes;
  // A request of the whole Pod may be a sum of disputed defaults.
  const varies = (resource: string) =>
    new Set(outcomes.map(({ own }) => own?.requests.get(resource)?.quantity.nanos)).size > 1;
  const values = (consumer: Consumer, side: Side) =>
    Object.fromEntries(
      [...consumer[side]]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([resource, amount]) => {
          if (amount.source === "containers" && varies(resource))
            return [resource, { source: "undetermined" as const }];
          const dispute = disputes.find((it) => it.side === side && it.resource === resource);
          return [resource, effectiveValue(amount, dispute)];
        }),
    );
  const requirements = (consumer: Consumer): EffectiveRequirements => ({
    requests: values(consumer, "requests"),
    limits: values(consumer, "limits"),
  });
  return {
    containers: Object.fromEntries((pod?.containers ?? []).map((consumer) => [consumer.name, requirements(consumer)])),
    ...(pod?.own ? { pod: requirements(pod.own) } : {}),
    qosClass: (classes.length === 1 ? classes[0] : undefined) ?? "undetermined",
    determined: disputes.length === 0,
  };
}

function effectiveValue({ quantity, source, limitRange }: Amount, dispute: Dispute | undefined): EffectiveValue {
  if (source !== "LimitRange") return { value: formatQuantity(quantity), source };
  if (dispute === undefined) return { value: formatQuantity(quantity), source, limitRange };
  const candidates = dispute.offers.map((offer) => ({
    limitRange: offer.limitRange ?? "",
    value: formatQuantity(offer.quantity),
  }));
  return { source: "undetermined", candidates };
}
