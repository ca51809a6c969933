import { isRespelledDuration } from "../../kube/duration";
import { isBuiltIn } from "../../kube/kinds";
import {
  field,
  isFields,
  isRounded,
  isSameValue,
  valueAt,
  type Fields,
  type KubeObject,
  type Location,
} from "../../kube/object";
import { fieldPathOf, type ItemStep, type Path } from "../../kube/path";
import { sameQuantity } from "../../kube/quantity";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";
import { defaultItems, isBuiltInDefault } from "../known/defaults";
import { orderMatters } from "../known/list-order";
import type { Change } from "../result";
import { inOpenMap, isBlankScalar, onlyGroups, type Slot } from "./empty-values";
import { hasUnknownIdentity, keyOf, repeatedItems } from "./list-items";
import { pairItems } from "./pair-items";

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

const CONFIGURED_METADATA = ["labels", "annotations", "finalizers", "ownerReferences"];
const NOT_CONFIGURATION = new Set(["apiVersion", "kind", "status"]);

const EMPTY = "an empty value that means nothing";

/** Every difference between the configuration of two objects, by the kind's schema. */
export function compare(declared: KubeObject, live: KubeObject, schema: Schema): Difference[] {
  return new Comparison(declared, live).all(schema);
}

/** A walk through both objects. It keeps one way to where it is, and copies that only for a difference. */
class Comparison {
  private readonly builtIn: boolean;
  private readonly path: (string | ItemStep)[] = [];
  private readonly declaredAt: (string | number)[] = [];
  private readonly liveAt: (string | number)[] = [];
  private atomicFrom = Infinity;

  constructor(
    private readonly declared: KubeObject,
    private readonly live: KubeObject,
  ) {
    this.builtIn = isBuiltIn(live);
  }

  all(schema: Schema): Difference[] {
    const slot = { name: "", schema, parent: { name: "", schema }, builtIn: this.builtIn, depth: -1 };
    return this.fields(this.declared, this.live, slot, []);
  }

  /** This, `fields` and `items` add what they find to `into`, and return that. */
  private values(wanted: unknown, found: unknown, slot: Slot, into: Difference[]): Difference[] {
    if (wanted === found && isRounded(found)) into.push(this.here("changed", wanted, found, ROUNDED));
    if (wanted === UNKNOWN || wanted === found) return into;
    const isItem = typeof this.path.at(-1) !== "string";
    const want = !isItem && isBlankScalar(wanted, slot) ? undefined : wanted;
    const have = !isItem && isBlankScalar(found, slot) ? undefined : found;
    const before = into.length;
    // In a built-in map, the server stores a key that has no value as an empty string.
    const isBlank = (want === undefined && have === undefined) || (this.builtIn && wanted === null && found === "");
    if (!isBlank) this.unlikeValues(want, have, slot, isItem, into);
    if (into.length > before || (wanted == null) === (found == null)) return into;
    into.push(
      wanted == null ? this.here("added", undefined, found, EMPTY) : this.here("removed", wanted, undefined, EMPTY),
    );
    return into;
  }

  private unlikeValues(want: unknown, have: unknown, slot: Slot, isItem: boolean, into: Difference[]): void {
    const isList = (want === undefined || Array.isArray(want)) && (have === undefined || Array.isArray(have));
    const isStruct = (want === undefined || isFields(want)) && (have === undefined || isFields(have));
    if (want === undefined && !isItem && this.isCompoundDefault(have, slot))
      into.push(this.here("added", undefined, have, DEFAULT));
    else if (this.isShortenedDefault(want, have, slot)) into.push(this.here("added", undefined, have));
    else if (isList) this.items(want ?? [], have ?? [], slot, into);
    else if (isStruct && ((want && have) || onlyGroups(slot))) this.fields(want ?? {}, have ?? {}, slot, into);
    else if (want === undefined) into.push(this.added(have, slot));
    else if (have === undefined) into.push(this.here("removed", want, undefined));
    else into.push(this.here("changed", want, have, this.respelling(want, have, slot)));
  }

  private respelling(want: unknown, have: unknown, { schema }: Slot): string | undefined {
    if (!this.builtIn && isRespelledDuration(want, have)) return "another spelling of the same duration";
    return schema.isQuantity && sameQuantity(want, have) ? "another spelling of the same quantity" : undefined;
  }

  /** A custom resource's default may be a list or an object, which the defaults of its own fields then fill. */
  private isCompoundDefault(value: unknown, slot: Slot): boolean {
    const defaults = slot.schema.default;
    if (this.builtIn || typeof defaults !== "object" || defaults === null || inOpenMap(slot)) return false;
    return this.values(defaults, value, slot, []).every(meansTheSame);
  }

  /**
   * Whether items were taken out of a list that the server had defaulted, such as `policyTypes`. Compared item by item,
   * each one left would pass as a default, so the whole list counts as one addition.
   */
  private isShortenedDefault(want: unknown, have: unknown, slot: Slot): boolean {
    const { schema } = slot;
    if (!Array.isArray(have) || schema.listKeys || schema.isSet) return false;
    const defaults = this.builtIn ? defaultItems(this.declared, this.declaredAt) : want === undefined && schema.default;
    if (!Array.isArray(defaults) || defaults.length <= have.length) return false;
    return this.items(defaults, have, slot, []).every(({ change, equivalence }) => equivalence || change === "removed");
  }

  private added(value: unknown, slot: Slot): Difference {
    const { declared, live, declaredAt, liveAt } = this;
    const defaults = typeof liveAt.at(-1) === "string" && !inOpenMap(slot) ? slot.schema.default : undefined;
    const isDefault =
      (defaults !== undefined && isSameValue(defaults, value)) ||
      isBuiltInDefault({ value, declared, live, declaredAt, liveAt });
    const difference = this.here("added", undefined, value, isDefault ? DEFAULT : undefined);
    if (isDefault || !isFields(value)) return difference;
    const parts = this.fields({}, value, slot, []);
    // `default: {}` makes a struct, which its fields' defaults then fill.
    if (isFields(defaults) && parts.every(meansTheSame)) difference.equivalence = DEFAULT;
    else difference.parts = parts;
    return difference;
  }

  private fields(wanted: Fields, found: Fields, parent: Slot, into: Difference[]): Difference[] {
    const { path, builtIn, atomicFrom } = this;
    const depth = path.length;
    const names = depth === 1 && path[0] === "metadata" ? CONFIGURED_METADATA : namesIn(wanted, found);
    if (parent.schema.isAtomicMap) this.atomicFrom = Math.min(atomicFrom, depth);
    names.forEach((name) => {
      const want = field(wanted, name);
      const have = field(found, name);
      if ((want === have && !isRounded(want)) || (depth === 0 && NOT_CONFIGURATION.has(name))) return;
      const before = into.length;
      this.enter(name, name, name);
      this.values(want, have, { name, schema: parent.schema.field(name), parent, builtIn, depth }, into);
      this.leave();
      if (have !== undefined || !parent.schema.lacks(name)) return;
      for (const difference of into.slice(before)) difference.notInSchema = true;
    });
    this.atomicFrom = atomicFrom;
    return into;
  }

  private items(wanted: unknown[], found: unknown[], ofList: Slot, into: Difference[]): Difference[] {
    const { schema: list, parent, builtIn, depth } = ofList;
    const outer = this.atomicFrom;
    const atomicFrom = list.listKeys || list.isSet ? outer : Math.min(outer, this.path.length);
    const slot = { name: "", schema: list.items, parent, builtIn, depth };
    // managedFields treat items that share a key, such as a variable that is set twice, as one atomic value.
    const repeated = repeatedItems(found, list);
    const enterItem = (item: unknown, index: number, declaredIndex: number, liveIndex: number): void => {
      this.enter({ index, key: keyOf(item, list), item }, declaredIndex, liveIndex);
      this.atomicFrom = repeated?.has(item) ? Math.min(atomicFrom, this.path.length) : atomicFrom;
    };
    const within = (d: number, l: number, inner: Difference[]): Difference[] => {
      enterItem(found[l], l, d, l);
      this.values(wanted[d], found[l], slot, inner);
      this.leave();
      return inner;
    };
    // Comparing a pair again would double the work at each level of nested lists.
    let tried: Map<number, Difference[]> | undefined;
    const partners = pairItems(wanted, found, list, (d, l) => {
      const inner = tried?.get(d * found.length + l) ?? within(d, l, []);
      (tried ??= new Map()).set(d * found.length + l, inner);
      return inner.every(meansTheSame);
    });

    const declaredPositions = new Array<number | undefined>(found.length);
    let previous = -1;
    let isReordered = false;
    let hasUnknownItem = false;
    wanted.forEach((item, index) => {
      const partner = partners[index];
      if (partner !== undefined) {
        isReordered ||= partner < previous;
        declaredPositions[(previous = partner)] = index;
        const known = tried?.get(index * found.length + partner);
        if (known) known.forEach((inner) => into.push(inner));
        else within(index, partner, into);
      } else if (hasUnknownIdentity(item, list)) {
        hasUnknownItem = true;
      } else {
        enterItem(item, index, index, previous);
        into.push(this.here("removed", item, undefined));
        this.leave();
      }
    });
    let follows = -1;
    found.forEach((item, index) => {
      follows = declaredPositions[index] ?? follows;
      // An item whose key is not known yet may be any of the live ones that are left.
      if (hasUnknownItem || declaredPositions[index] !== undefined) return;
      // A repair puts a missing item in front of the added ones at its place.
      while (follows + 1 < wanted.length && partners[follows + 1] === undefined) follows++;
      enterItem(item, index, -1, index);
      const addition = this.added(item, slot);
      this.leave();
      if (atomicFrom !== Infinity) addition.follows = follows;
      into.push(addition);
    });
    this.atomicFrom = atomicFrom;
    if (isReordered) into.push(this.reordered(partners, found, list));
    this.atomicFrom = outer;
    return into;
  }

  private reordered(partners: readonly (number | undefined)[], found: unknown[], list: Schema): Difference {
    const order = partners.filter((partner) => partner !== undefined);
    const names = (positions: number[]): unknown[] =>
      positions.map((position) => field(found[position], "name") ?? found[position]);
    const matters = orderMatters(this.live, fieldPathOf(this.path), list);
    const equivalence = matters ? undefined : "order has no meaning in this list";
    return { ...this.here("reordered", names(order), names(order.toSorted((a, b) => a - b)), equivalence), order };
  }

  private enter(step: string | ItemStep, inDeclared: string | number, inLive: string | number): void {
    this.path.push(step);
    this.declaredAt.push(inDeclared);
    this.liveAt.push(inLive);
  }

  private leave(): void {
    this.path.pop();
    this.declaredAt.pop();
    this.liveAt.pop();
  }

  private here(change: Change, declared: unknown, live: unknown, equivalence?: string): Difference {
    return {
      change,
      path: this.path.slice(),
      declared,
      live,
      declaredAt: this.declaredAt.slice(),
      liveAt: this.liveAt.slice(),
      atomicFrom: this.atomicFrom,
      equivalence,
    };
  }
}

function namesIn(wanted: Fields, found: Fields): string[] {
  const names = Object.keys(wanted);
  for (const name in found) if (!Object.hasOwn(wanted, name)) names.push(name);
  return names;
}

function meansTheSame({ equivalence }: Difference): boolean {
  return equivalence !== undefined;
}

/** A difference, and all that is inside it if it is an added struct or item. */
export function withParts(difference: Difference): Difference[] {
  return [difference, ...(difference.parts?.flatMap(withParts) ?? [])];
}

/** Whether a difference lies in an atomic list or map that the declaration has. */
export function isInDeclaredAtomicValue({ atomicFrom, declaredAt }: Difference, declared: KubeObject): boolean {
  return atomicFrom !== Infinity && valueAt(declared, declaredAt.slice(0, atomicFrom)) !== undefined;
}
