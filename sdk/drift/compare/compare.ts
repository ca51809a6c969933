import { isDeepStrictEqual } from "node:util";
import { isRespelledDuration } from "../../kube/duration";
import { isBuiltIn } from "../../kube/kinds";
import { field, isFields, valueAt, type Fields, type KubeObject, type Location } from "../../kube/object";
import { fieldPathOf, type Path } from "../../kube/path";
import { sameQuantity } from "../../kube/quantity";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";
import { defaultItems, isBuiltInDefault } from "../known/defaults";
import { orderMatters } from "../known/list-order";
import type { Change } from "../result";
import { inOpenMap, isBlankScalar, onlyGroups, type Slot } from "./empty-values";
import { hasUnknownIdentity, keyOf, pairItems, repeatedItems } from "./list-items";

/** One place where a live object is not as declared, before anyone asks why. */
export interface Difference {
  change: Change;
  path: Path;
  declared?: unknown;
  live?: unknown;
  /** The place in the declaration. An added item has the position -1. */
  declaredAt: Location;
  /** The place in the live object. A removed item has the position that it would follow, or -1. */
  liveAt: Location;
  /** The length of the path to the outermost atomic list or map; Infinity if there is none. */
  atomicFrom: number;
  /** Why the two sides mean the same, if they do: a default, another spelling, an empty value. */
  equivalence?: string;
  /** For `removed`: the server keeps no field of this name. */
  notInSchema?: boolean;
  /** For `reordered`: the live positions of the declared items, in declared order. */
  order?: number[];
  /** For an item added to an atomic list: the declared position of the item that it follows, or -1. */
  follows?: number;
  /** For an added struct or item: its fields, each as an addition. */
  parts?: Difference[];
}

export const DEFAULT = "default value";
export const ROUNDED = "the same number, as far as its first 16 digits tell";

/** JavaScript rounds an integer above 2^53 as it reads it. */
function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

type Place = Pick<Difference, "path" | "declaredAt" | "liveAt" | "atomicFrom"> & { slot: Slot };

const CONFIGURED_METADATA = ["labels", "annotations", "finalizers", "ownerReferences"];
const NOT_CONFIGURATION = new Set(["apiVersion", "kind", "status"]);

/** Every difference between the configuration of two objects, by the kind's schema. */
export function compare(declared: KubeObject, live: KubeObject, schema: Schema): Difference[] {
  const builtIn = isBuiltIn(live);

  function values(wanted: unknown, found: unknown, place: Place): Difference[] {
    if (wanted === found && isRounded(found)) return [at(place, "changed", wanted, found, ROUNDED)];
    if (wanted === UNKNOWN || wanted === found) return [];
    const { slot } = place;
    const isItem = typeof place.path.at(-1) !== "string";
    const want = !isItem && isBlankScalar(wanted, slot) ? undefined : wanted;
    const have = !isItem && isBlankScalar(found, slot) ? undefined : found;
    const both = [want, have].filter((value) => value !== undefined);
    const empty = (): Difference[] => {
      if ((wanted == null) === (found == null)) return [];
      const equivalence = "an empty value that means nothing";
      return [
        wanted == null
          ? at(place, "added", undefined, found, equivalence)
          : at(place, "removed", wanted, undefined, equivalence),
      ];
    };

    if (both.length === 0) return empty();
    // In a built-in map, the server stores a key that has no value as an empty string.
    if (builtIn && wanted === null && found === "") return empty();
    if (want === undefined && !isItem && isCompoundDefault(have, place))
      return [at(place, "added", undefined, have, DEFAULT)];
    if (isShortenedDefault(want, have, place)) return [at(place, "added", undefined, have)];
    const isList = both.every(Array.isArray);
    if (isList || (both.every(isFields) && (both.length === 2 || onlyGroups(slot)))) {
      const inner = isList
        ? items((want ?? []) as unknown[], (have ?? []) as unknown[], place)
        : fields((want ?? {}) as Fields, (have ?? {}) as Fields, place);
      return inner.length === 0 ? empty() : inner;
    }
    if (want === undefined) return [added(have, place)];
    if (have === undefined) return [at(place, "removed", want, undefined)];
    if (!builtIn && isRespelledDuration(want, have))
      return [at(place, "changed", want, have, "another spelling of the same duration")];
    const respelled = slot.schema.isQuantity && sameQuantity(want, have);
    return [at(place, "changed", want, have, respelled ? "another spelling of the same quantity" : undefined)];
  }

  /** A custom resource's default may be a list or an object, which the defaults of its own fields then fill. */
  function isCompoundDefault(value: unknown, place: Place): boolean {
    const defaults = place.slot.schema.default;
    if (builtIn || typeof defaults !== "object" || defaults === null || inOpenMap(place.slot)) return false;
    return values(defaults, value, place).every(({ equivalence }) => equivalence);
  }

  /**
   * Whether items were taken out of a list that the server had defaulted, such as `policyTypes`. Compared item by item,
   * each one left would pass as a default, so the whole list counts as one addition.
   */
  function isShortenedDefault(want: unknown, have: unknown, place: Place): boolean {
    const { schema } = place.slot;
    if (!Array.isArray(have) || schema.listKeys || schema.isSet) return false;
    const defaults = builtIn ? defaultItems(declared, place.declaredAt) : want === undefined && schema.default;
    if (!Array.isArray(defaults) || defaults.length <= have.length) return false;
    return items(defaults, have, place).every(({ change, equivalence }) => equivalence || change === "removed");
  }

  function added(value: unknown, place: Place): Difference {
    const { declaredAt, liveAt, slot } = place;
    const isField = typeof liveAt.at(-1) === "string" && !inOpenMap(slot);
    const isDefault =
      (isField && isDeepStrictEqual(slot.schema.default, value)) ||
      isBuiltInDefault({ value, declared, live, declaredAt, liveAt });
    const difference = at(place, "added", undefined, value, isDefault ? DEFAULT : undefined);
    if (isDefault || !isFields(value)) return difference;
    const parts = fields({}, value, place);
    // `default: {}` makes a struct, which its fields' defaults then fill.
    const filledIn = isField && isFields(slot.schema.default) && parts.every((part) => part.equivalence);
    return filledIn ? { ...difference, equivalence: DEFAULT } : { ...difference, parts };
  }

  function fields(wanted: Fields, found: Fields, place: Place): Difference[] {
    const { path, declaredAt, liveAt, slot } = place;
    const atomicFrom = Math.min(place.atomicFrom, slot.schema.isAtomicMap ? path.length : Infinity);
    const names =
      path.length === 1 && path[0] === "metadata"
        ? CONFIGURED_METADATA
        : Object.keys(wanted).concat(Object.keys(found).filter((name) => !Object.hasOwn(wanted, name)));
    return names.flatMap((name) => {
      const [want, have] = [field(wanted, name), field(found, name)];
      if ((want === have && !isRounded(want)) || (path.length === 0 && NOT_CONFIGURATION.has(name))) return [];
      const differences = values(want, have, {
        path: [...path, name],
        declaredAt: [...declaredAt, name],
        liveAt: [...liveAt, name],
        atomicFrom,
        slot: { name, schema: slot.schema.field(name), parent: slot, builtIn, depth: path.length },
      });
      const notInSchema = have === undefined && slot.schema.lacks(name);
      return notInSchema ? differences.map((difference) => ({ ...difference, notInSchema })) : differences;
    });
  }

  function items(wanted: unknown[], found: unknown[], place: Place): Difference[] {
    const list = place.slot.schema;
    const atomicFrom = Math.min(place.atomicFrom, list.listKeys || list.isSet ? Infinity : place.path.length);
    const slot = { ...place.slot, name: "", schema: list.items };
    // managedFields treat items that share a key, such as a variable that is set twice, as one atomic value.
    const repeated = repeatedItems(found, list);
    const placeOf = (item: unknown, index: number, declaredIndex: number, liveIndex: number): Place => ({
      path: [...place.path, { index, key: keyOf(item, list), item }],
      declaredAt: [...place.declaredAt, declaredIndex],
      liveAt: [...place.liveAt, liveIndex],
      atomicFrom: repeated.includes(item) ? Math.min(atomicFrom, place.path.length + 1) : atomicFrom,
      slot,
    });
    const compared = new Map<number, Difference[]>();
    const within = (d: number, l: number): Difference[] => {
      const inner = compared.get(d * found.length + l) ?? values(wanted[d], found[l], placeOf(found[l], l, d, l));
      compared.set(d * found.length + l, inner);
      return inner;
    };
    const partners = pairItems(wanted, found, list, (d, l) => within(d, l).every((inner) => inner.equivalence));
    const order = partners.filter((partner) => partner !== undefined);

    let previous = -1;
    const differences = wanted.flatMap((item, index) => {
      const partner = partners[index];
      if (partner !== undefined) return within(index, (previous = partner));
      return hasUnknownIdentity(item, list)
        ? []
        : [at(placeOf(item, index, index, previous), "removed", item, undefined)];
    });
    // An item whose key is not known yet may be any of the live ones that are left.
    if (!wanted.some((item) => hasUnknownIdentity(item, list))) {
      const declaredPositions = new Map(partners.map((partner, index) => [partner, index]));
      let follows = -1;
      found.forEach((item, index) => {
        follows = declaredPositions.get(index) ?? follows;
        if (declaredPositions.has(index)) return;
        // A repair puts a missing item in front of the added ones at its place.
        while (follows + 1 < wanted.length && partners[follows + 1] === undefined) follows++;
        const addition = added(item, placeOf(item, index, -1, index));
        differences.push(atomicFrom === Infinity ? addition : { ...addition, follows });
      });
    }
    if (order.some((position, index) => position < (order[index - 1] ?? -1))) {
      const names = (positions: number[]): unknown[] =>
        positions.map((position) => field(found[position], "name") ?? found[position]);
      const reordered = at({ ...place, atomicFrom }, "reordered", names(order), names(order.toSorted((a, b) => a - b)));
      const matters = orderMatters(live, fieldPathOf(place.path), list);
      differences.push({
        ...reordered,
        order,
        ...(matters ? {} : { equivalence: "order has no meaning in this list" }),
      });
    }
    return differences;
  }

  const root = { name: "", schema };
  const slot = { ...root, parent: root, builtIn, depth: -1 };
  return fields(declared, live, { path: [], declaredAt: [], liveAt: [], atomicFrom: Infinity, slot });
}

function at(
  { path, declaredAt, liveAt, atomicFrom }: Place,
  change: Change,
  declared: unknown,
  live: unknown,
  equivalence?: string,
): Difference {
  return { change, path, declared, live, declaredAt, liveAt, atomicFrom, equivalence };
}

/** Whether a difference lies in an atomic list or map that the declaration has. */
export function isInDeclaredAtomicValue({ atomicFrom, declaredAt }: Difference, declared: KubeObject): boolean {
  return atomicFrom !== Infinity && valueAt(declared, declaredAt.slice(0, atomicFrom)) !== undefined;
}
