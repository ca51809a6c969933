import { isDeepStrictEqual } from "node:util";
import type { Difference } from "../drift/compare/compare";
import { field, isFields, listAt, type KubeObject } from "../kube/object";
import type { ItemStep } from "../kube/path";
import { sameQuantity } from "../kube/quantity";

/** One thing that is true of a live object, and not of its declaration. */
export interface Fact extends Pick<Difference, "path" | "atomicFrom"> {
  is: "value" | "present" | "absent" | "order";
  /** The live value, or the names of a list's items in their live order. */
  value?: unknown;
  /** Both forms of each list on the path, by the depth of its item. */
  lists: Map<number, Lists>;
}

interface Lists {
  live: unknown[];
  declared: unknown[];
}

/** A request is not yet defaulted or normalized, and a response is. */
export type Form = "request" | "response";

/** Maps in which the server fills in nothing. */
const PLAIN_MAPS = new Set<unknown>(["labels", "annotations", "data", "binaryData", "nodeSelector"]);

/** A difference as facts. An added struct is there, and has each of its values: several people may have built it. */
export function factsOf(difference: Difference, declared: KubeObject, live: KubeObject): [Fact, ...Fact[]] {
  const factOf = ({ path, atomicFrom, change, parts, liveAt, declaredAt, live: value }: Difference): Fact => {
    const lists = new Map<number, Lists>();
    path.forEach((step, depth) => {
      if (typeof step === "string") return;
      const [liveList, declaredList] = [liveAt.slice(0, depth), declaredAt.slice(0, depth)];
      lists.set(depth, { live: listAt(live, ...liveList), declared: listAt(declared, ...declaredList) });
    });
    const is = change === "removed" ? "absent" : change === "reordered" ? "order" : parts ? "present" : "value";
    return { path, atomicFrom, is, value, lists };
  };
  return [factOf(difference), ...valuesInside(difference).map(factOf)];
}

function valuesInside({ path, parts = [] }: Difference): Difference[] {
  const last = path.at(-1);
  const key = typeof last === "object" ? last.key : {};
  // An item with no key is known only by all its values together.
  if (!key) return [];
  return parts
    .filter((part) => !part.equivalence && field(key, String(part.path[path.length])) === undefined)
    .flatMap((part) => (valuesInside(part).length > 0 ? valuesInside(part) : [part]));
}

/**
 * Whether the fact holds, or undefined if that cannot be told.
 * @param value all that an object has at the first `depth` steps of the fact's path
 */
export function holds(fact: Fact, value: unknown, depth: number, form: Form): boolean | undefined {
  const step = fact.path[depth];
  if (step === undefined) return holdsAtEnd(fact, value, form);
  if (typeof step === "string") return holds(fact, field(value, step), depth + 1, form);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const lists = fact.lists.get(depth) ?? { live: [], declared: [] };
  const isUnique = (list: unknown[]): boolean => itemsLike(step, list).length <= 1;
  if (step.key && [items, lists.live, lists.declared].every(isUnique)) {
    const [item] = itemsLike(step, items);
    return item === undefined ? fact.is === "absent" : holds(fact, item, depth + 1, form);
  }
  if (isDeepStrictEqual(items, lists.live)) return true;
  if (isDeepStrictEqual(items, lists.declared)) return false;
  if (depth === fact.path.length - 1) return holdsOfItem(fact, step.item, items, lists);
  if (includes(items, step.item)) return true;
  return items.length > 0 && items.some((item) => holds(fact, item, depth + 1, form) !== false)
    ? undefined
    : items.length === 0 && fact.is === "absent";
}

/** The items that have a step's key, or else equal its item. A part of a key, such as a protocol, may be left out. */
export function itemsLike({ key, item: wanted }: ItemStep, items: unknown[]): unknown[] {
  if (!key) return items.filter((item) => isDeepStrictEqual(item, wanted));
  const parts = Object.entries(key);
  return items.filter(
    (item) =>
      parts.some(([name]) => field(item, name) !== undefined) &&
      parts.every(([name, part]) => (field(item, name) ?? part) === part),
  );
}

/** Positions shift, so an item with no key goes by its value. A struct that neither list has may be a form of it. */
function holdsOfItem(fact: Fact, wanted: unknown, items: unknown[], { live, declared }: Lists): boolean | undefined {
  const isAbsence = fact.is === "absent";
  const copies = (list: unknown[]): number => list.filter((item) => isDeepStrictEqual(item, wanted)).length;
  const [having, lacking] = isAbsence ? [declared, live] : [live, declared];
  if (copies(having) > 1 || copies(lacking) > 0) return undefined;
  if (copies(items) > 0) return !isAbsence;
  const hasStranger = items.some((item) => isFields(item) && !includes(live, item) && !includes(declared, item));
  return hasStranger ? undefined : isAbsence;
}

function holdsAtEnd(fact: Fact, value: unknown, form: Form): boolean | undefined {
  const isExact = END_TESTS[fact.is](fact, value);
  if (isExact || form === "response") return isExact;
  const isPlain = PLAIN_MAPS.has(fact.path.at(-2));
  const isBlank = !value || (typeof value === "object" && Object.keys(value).length === 0);
  // The server drops what is blank, fills in defaults, and respells quantities.
  return !isPlain && (isBlank || sameQuantity(value, fact.value)) ? undefined : false;
}

const END_TESTS: Record<Fact["is"], (fact: Fact, value: unknown) => boolean> = {
  value: (fact, value) => isDeepStrictEqual(value, fact.value),
  present: (_, value) => value != null,
  absent: (_, value) => value == null,
  order(fact, value) {
    const order = listAt(fact.value);
    const names = listAt(value).map((item) => field(item, "name") ?? item);
    return isDeepStrictEqual(
      names.filter((name) => includes(order, name)),
      order,
    );
  },
};

function includes(items: unknown[], wanted: unknown): boolean {
  return items.some((item) => isDeepStrictEqual(item, wanted));
}
