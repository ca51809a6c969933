import type { PodAmounts } from "./amounts";
import type { QosClass } from "./effective";

/** Only cpu and memory count, zero counts as absent, and a Pod's own resources replace its containers'. */
export function qosClass({ containers, own }: PodAmounts): QosClass {
  const pairs = (own ? [own] : containers).flatMap(({ requests, limits }) =>
    ["cpu", "memory"].map((resource) => ({
      request: requests.get(resource)?.quantity.nanos ?? 0n,
      limit: limits.get(resource)?.quantity.nanos ?? 0n,
    })),
  );
  if (pairs.every(({ request, limit }) => request <= 0n && limit <= 0n)) return "BestEffort";
  return pairs.every(({ request, limit }) => limit > 0n && request === limit) ? "Guaranteed" : "Burstable";
}
