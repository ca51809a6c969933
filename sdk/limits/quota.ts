import { isPod } from "../kube/kinds";
import type { KubeObject } from "../kube/object";
import { addQuantities, compareQuantities, parseQuantity, ZERO, type Quantity } from "../kube/quantity";
import { podTotal, readAmounts } from "./amounts";

/**
 * Whether a quota that has refused an object's successor would still do so once the old object has given up its share.
 * @param message the server's: `exceeded quota: q, requested: cpu=2, used: cpu=500m, limited: cpu=1`
 */
export function exceedsQuotaAlone(message: string, old: KubeObject): boolean {
  const [requested, used, limited] = ["requested", "used", "limited"].map((label) => {
    const pairs = new RegExp(`${label}: (\\S+)`).exec(message)?.[1]?.split(",") ?? [];
    return new Map(pairs.map((pair) => pair.split("=")).map(([name = "", amount]) => [name, parseQuantity(amount)]));
  });
  return [...(requested ?? [])].some(([resource, wanted]) => {
    const [taken, limit] = [used?.get(resource), limited?.get(resource)];
    if (!wanted || !taken || !limit) return false;
    const freed = shareOf(old, resource) ?? taken;
    return compareQuantities(addQuantities(taken, wanted), addQuantities(limit, freed)) > 0;
  });
}

/** Undefined where it cannot be told, as for a count, or a Pod with an overhead. */
function shareOf(object: KubeObject, resource: string): Quantity | undefined {
  const [, side = "requests", name] = /^(?:(requests|limits)\.)?(cpu|memory)$/.exec(resource) ?? [];
  if (!isPod(object) || name === undefined || Object.hasOwn(object.spec ?? {}, "overhead")) return undefined;
  return podTotal(readAmounts(object.spec))[side === "limits" ? "limits" : "requests"].get(name)?.quantity ?? ZERO;
}
