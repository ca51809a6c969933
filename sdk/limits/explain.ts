import { formatQuantity, toMillis, type Quantity } from "../kube/quantity";
import { MASK } from "../secrets/secret-set";
import type { Amount, Consumer } from "./amounts";
import type { Dispute } from "./defaults";
import type { Bound } from "./limit-range";
import { exceedsRatio, type Violation } from "./violations";

/** A violation in words: the numbers, where each came from, and the ways out. `secret` hides the Pod's own values. */
export function explainViolation(violation: Violation, secret: boolean): string {
  const { consumer, resource, request, limit } = violation;
  const who = nameOf(consumer, secret);
  const number = (amount: Amount) => (secret && !amount.limitRange ? MASK : formatQuantity(amount.quantity));
  const show = (side: string, amount?: Amount) =>
    amount ? `a ${resource} ${side} of ${number(amount)}${origin(amount)}` : `no ${resource} ${side}`;
  const both = `${who} has ${show("request", request)} and ${show("limit", limit)}`;

  switch (violation.rule) {
    case "negative":
      return `${both}. Give amounts of 0 or more.`;
    case "requestAboveLimit": {
      const [high, low] = [request, limit].map((amount) => amount && number(amount));
      const ways = `Set the limit to at least ${high}, or the request to at most ${low}.`;
      return `${who} has ${show("request", request)}, above ${show("limit", limit)}. ${ways}`;
    }
    case "requestBelowLimit":
      return `${both}, but this resource cannot be overcommitted. Set the request and the limit to the same amount.`;
    case "abovePodRequest":
    case "abovePodLimit": {
      const side = violation.rule === "abovePodLimit" ? "limit" : "request";
      const has = request ? `the containers have ${show("request", request)}` : `${who} has ${show("limit", limit)}`;
      const ways = `Raise resources.${side}s.${resource} of the Pod, or declare less for its containers.`;
      return `${has}, above the Pod's own ${side} of ${number(violation.allowed)}. ${ways}`;
    }
    case "min":
    case "max": {
      const { bound, side, rule } = violation;
      const amount = violation[side];
      const value = formatQuantity(bound.quantity);
      const relation = amount ? (rule === "min" ? "below" : "above") : "but needs one for";
      const target = `${rule === "min" ? "at least" : "at most"} ${value}`;
      const set = consumer ? `Set the ${side} to ${target}` : `Make the ${side}s add up to ${target}`;
      const change = `${amount ? (rule === "min" ? "lower" : "raise") : "remove"} the LimitRange's ${rule}`;
      return `${who} has ${show(side, amount)}, ${relation} the ${rule} of ${value} ${scope(bound)}. ${set}, or ${change}.`;
    }
    case "maxLimitRequestRatio": {
      const { bound } = violation;
      const rule = `the maxLimitRequestRatio of ${Number(toMillis(bound.quantity)) / 1000} ${scope(bound)}`;
      if (!request?.quantity.nanos || !limit?.quantity.nanos) {
        return `${both}, but ${rule} needs both above 0. Declare both, or remove the LimitRange's ratio.`;
      }
      const ratio = Math.ceil(Number((limit.quantity.nanos * 10_000n) / request.quantity.nanos) / 10) / 1000;
      const least = secret ? MASK : formatQuantity(leastRequest(resource, limit.quantity, bound.quantity));
      const exact = limit.quantity.nanos * 1000n <= request.quantity.nanos * toMillis(bound.quantity);
      const relation = exact ? "which the server's rounding puts above" : "above";
      const ways = `Raise the request to ${least}, lower the limit, or raise the LimitRange's ratio.`;
      return `${both}: a ratio of ${secret ? MASK : ratio}, ${relation} ${rule}. ${ways}`;
    }
  }
}

export function explainDispute({ side, resource, offers }: Dispute): string {
  const what = `${resource} ${side === "limits" ? "limit" : "request"}`;
  const listed = offers.map(({ quantity, limitRange }) => `${formatQuantity(quantity)} in "${limitRange}"`).join(", ");
  return (
    `the ${what} is not determined: LimitRanges disagree on its default (${listed}), and the server may take any. ` +
    `Declare it for every container, or keep one default.`
  );
}

export function nameOf(consumer: Consumer | undefined, secret: boolean): string {
  if (consumer === undefined || consumer.role === "pod") return "the Pod";
  if (consumer.name === undefined || secret) return `${consumer.location[0]}[${consumer.location[1]}]`;
  return `${consumer.role === "init" ? "init container" : consumer.role} ${JSON.stringify(consumer.name)}`;
}

function origin({ source, limitRange }: Amount): string {
  if (source === "LimitRange") return ` (the default of LimitRange "${limitRange}")`;
  return source === "limit" ? " (copied from its limit)" : source === "containers" ? " in total" : "";
}

function scope({ type, limitRange }: Bound): string {
  return `per ${type} in LimitRange "${limitRange}"`;
}

/** The smallest round request that the ratio allows: in thousandths for cpu, and in Mi for large amounts of bytes. */
function leastRequest(resource: string, limit: Quantity, ratio: Quantity): Quantity {
  const mebi = 2n ** 20n * 10n ** 9n;
  const exact = (limit.nanos * 1000n) / (toMillis(ratio) || 1n);
  const step = resource === "cpu" ? 10n ** 6n : exact >= 16n * mebi ? mebi : 10n ** 9n;
  const notation = step === mebi ? "binary" : "decimal";
  const rounded: Quantity = { nanos: ((exact + step - 1n) / step) * step, notation };
  const nanos = exceedsRatio(rounded, limit, ratio) ? rounded.nanos + step : rounded.nanos;
  return nanos >= limit.nanos ? limit : { nanos, notation };
}
