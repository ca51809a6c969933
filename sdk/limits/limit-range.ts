import { field, isFields, listAt, textAt, valueAt } from "../kube/object";
import type { Quantity } from "../kube/quantity";
import { readResourceList, SIDES, type Amount, type Requirements } from "./amounts";

const BOUNDS = ["min", "max", "maxLimitRequestRatio"] as const;

/** One constraint of a LimitRange on one resource. */
export interface Bound {
  limitRange: string;
  type: "Container" | "Pod";
  rule: (typeof BOUNDS)[number];
  resource: string;
  quantity: Quantity;
}

export interface LimitRange {
  name: string;
  bounds: Bound[];
  defaults: Requirements;
}

/** Reads a stored LimitRange or a manifest. Undefined when a part of it is not known yet or is no quantity. */
export function readLimitRange(object: unknown, fallbackName: string): LimitRange | undefined {
  const name = textAt(object, "metadata", "name") ?? fallbackName;
  if (!isFields(object) || !isReadable(object.spec)) return undefined;

  const bounds: Bound[] = [];
  const defaults = { requests: new Map<string, Amount>(), limits: new Map<string, Amount>() };
  for (const item of listAt(object, "spec", "limits")) {
    const type = field(item, "type");
    if (type !== "Container" && type !== "Pod") continue;
    const entries = (key: string) =>
      readResourceList(field(item, key)).flatMap(([resource, quantity]) => (quantity ? [{ resource, quantity }] : []));
    bounds.push(
      ...BOUNDS.flatMap((rule) => entries(rule).map((it): Bound => ({ limitRange: name, type, rule, ...it }))),
    );
    if (type === "Pod") continue;

    // The server fills a LimitRange's own gaps when it stores one; a manifest lacks that. Later keys win.
    const sources = { limits: ["max", "default"], requests: ["min", "max", "default", "defaultRequest"] };
    for (const side of SIDES) {
      for (const { resource, quantity } of sources[side].flatMap(entries)) {
        defaults[side].set(resource, { quantity, source: "LimitRange", limitRange: name });
      }
    }
  }
  return { name, bounds, defaults };
}

function isReadable(spec: unknown): boolean {
  if (spec == null) return true;
  const items = valueAt(spec, ["limits"]) ?? [];
  if (!isFields(spec) || !Array.isArray(items)) return false;
  return items.every(
    (item) =>
      typeof field(item, "type") === "string" &&
      [...BOUNDS, "default", "defaultRequest"]
        .map((key) => field(item, key) ?? {})
        .every((list) => isFields(list) && readResourceList(list).every(([, quantity]) => quantity !== undefined)),
  );
}
