import { indexOfLocations } from "../../kube/location-index";
import { groupBy, remembered } from "../../kube/lookup";
import { isFields, isRounded, type Location } from "../../kube/object";
import { allOf, ALWAYS, anyOf, both, dependingOn, not, NOTHING, union, type Condition, type Reads } from "./conditions";

export type Scalar = string | number | boolean | null;

/** A masked value, one that is computed from some, or one that only OPA knows. */
export interface Hidden {
  type: "hidden";
  reads: Reads;
  /** It is a string whatever is masked, so it is not `false` and has nothing inside. */
  isText?: boolean;
  /** Where the input has this very value. */
  at?: Location;
}

/** In an array the key is the position, and in a set the member itself. One entry may stand for many. */
export interface Entry {
  key: Value;
  value: Value;
  when: Condition;
}

export interface Collection {
  type: "array" | "object" | "set";
  entries: readonly Entry[];
  /** Each entry is there exactly once, under a scalar key. */
  isExact?: boolean;
  /** What decides whether two entries are one and the same, and so how many there are. */
  merging?: Reads;
  /** Where the input has this very value. */
  at?: Location;
}

export type Value = Scalar | Hidden | Collection;

/** One of the values that something may have. */
export interface Outcome {
  value: Value;
  when: Condition;
}

export const isScalar = (value: Value): value is Scalar => typeof value !== "object" || value === null;
export const isHidden = (value: Value): value is Hidden => !isScalar(value) && value.type === "hidden";
export const isCollection = (value: Value): value is Collection => !isScalar(value) && value.type !== "hidden";

/** Undefined where it is not known. */
export function typeOf(value: Value): string | undefined {
  if (isScalar(value)) return value === null ? "null" : typeof value;
  if (isCollection(value)) return value.type;
  return value.isText ? "string" : undefined;
}

const readsInside = remembered(({ entries }: Collection): Reads =>
  union(entries.flatMap(({ key, value, when }) => [readsOf(key), readsOf(value), when.reads])),
);

/** All that a value depends on, at any depth. */
export function readsOf(value: Value): Reads {
  if (isScalar(value)) return NOTHING;
  return isHidden(value) ? value.reads : readsInside(value);
}

/** What decides which entries a collection has, whatever is in them. */
export function presenceReads(entries: readonly { when: Condition }[]): Reads {
  return union(entries.map(({ when }) => when.reads));
}

export function hidden(...reads: Reads[]): Hidden {
  return { type: "hidden", reads: union(reads) };
}

export function arrayOf(items: readonly Value[]): Collection {
  return { type: "array", isExact: true, entries: items.map((value, key) => ({ key, value, when: ALWAYS })) };
}

/** An array in which the positions are not known. Each depends on the items before it. */
export function unorderedArray(items: readonly Outcome[], order: Reads, merging: Reads): Collection {
  const key = hidden(order, merging, presenceReads(items));
  return { type: "array", merging, entries: items.map(({ value, when }) => ({ key, value, when })) };
}

/** An object or a set, in which entries with equal keys are one. */
export function keyed(type: "object" | "set", entries: readonly Entry[]): Collection {
  const keys = entries.map(({ key }) => key);
  const mayMerge = (key: Value): boolean => keys.some((other) => equal(key, other)?.isSure === false);
  const merging = union(keys.filter((key) => readsOf(key).size > 0 && mayMerge(key)).map(readsOf));
  const isExact = keys.every(isScalar) && new Set(keys).size === keys.length && entries.every((it) => it.when.isSure);
  return { type, entries, merging, isExact };
}

export function setOf(members: readonly Outcome[]): Collection {
  return keyed(
    "set",
    members.map(({ value, when }) => ({ key: value, value, when })),
  );
}

/** JSON as a value, with nothing known of the masked places but whether they hold text. */
export function inputOf(json: unknown, masked: readonly Location[]): Value {
  const places = indexOfLocations(masked);
  function convert(value: unknown, at: Location): Value {
    const place = places.firstAround(at);
    if (place) return { type: "hidden", reads: new Set([place]), isText: typeof value === "string", at };
    const entry = (key: string | number, item: unknown): Entry => ({
      key,
      value: convert(item, [...at, key]),
      when: ALWAYS,
    });
    if (Array.isArray(value)) return { type: "array", isExact: true, at, entries: value.map((it, i) => entry(i, it)) };
    if (!isFields(value)) return scalar((value ?? null) as Scalar);
    const given = Object.entries(value).filter(([, item]) => item !== undefined);
    return { type: "object", isExact: true, at, entries: given.map(([key, item]) => entry(key, item)) };
  }
  return convert(json, []);
}

/** OPA compares large integers exactly, which JavaScript cannot. */
export function scalar(value: Scalar): Value {
  return isRounded(value) ? hidden() : value;
}

const entriesByKey = remembered(({ entries }: Collection) => groupBy(entries, ({ key }) => key));

export function equal(a: Value, b: Value): Condition | undefined {
  if (isScalar(a) && isScalar(b)) return a === b ? ALWAYS : undefined;
  if (a === b && !isScalar(a) && a.at) return ALWAYS;
  const [typeA, typeB] = [typeOf(a), typeOf(b)];
  if (typeA && typeB && typeA !== typeB) return undefined;
  if (!isCollection(a) || !isCollection(b) || !a.isExact || !b.isExact) return dependingOn(readsOf(a), readsOf(b));
  if (a.entries.length !== b.entries.length) return undefined;
  return allOf(a.entries.map(({ key, value }) => anyOf(lookUp(b, key).map((other) => equal(value, other.value)))));
}

/** What iterating over a value gives. */
export function entriesOf(value: Value): readonly Entry[] {
  if (isCollection(value)) return value.entries;
  if (isScalar(value) || value.isText) return [];
  return [{ key: hidden(value.reads), value: hidden(value.reads), when: dependingOn(value.reads) }];
}

/** `container[key]` */
export function lookUp(container: Value, key: Value): readonly Outcome[] {
  if (isCollection(container) && container.isExact && isScalar(key)) return entriesByKey(container).get(key) ?? [];
  return entriesOf(container).flatMap((entry) => {
    const isThatKey = equal(entry.key, key);
    return isThatKey ? [{ value: entry.value, when: both(entry.when, isThatKey) }] : [];
  });
}

export function lookUpPath(container: Value, path: readonly Value[]): Outcome[] {
  return path.reduce<Outcome[]>(
    (outcomes, key) => outcomes.flatMap(({ value, when }) => under(when, lookUp(value, key))),
    [{ value: container, when: ALWAYS }],
  );
}

/** The outcomes, given that a condition holds too. */
export function under(condition: Condition | undefined, outcomes: readonly Outcome[]): Outcome[] {
  return condition ? outcomes.map(({ value, when }) => ({ value, when: both(condition, when) })) : [];
}

/** The outcomes, and those of an `else` or a `default` for when there is none. */
export function orElse(outcomes: readonly Outcome[], fallback: () => readonly Outcome[]): Outcome[] {
  const isUndefined = not(anyOf(outcomes.map(({ when }) => when)));
  return [...outcomes, ...(isUndefined ? under(isUndefined, fallback()) : [])];
}

/** Whether an expression with this value holds. */
export function truthOf(value: Value): Condition | undefined {
  if (isHidden(value) && !value.isText) return dependingOn(value.reads);
  return value === false ? undefined : ALWAYS;
}

/** `with input.a.b as replacement` */
export function replaced(value: Value, [name, ...rest]: readonly string[], replacement: Value): Value {
  if (name === undefined) return replacement;
  if (!isCollection(value) || value.type !== "object" || !value.isExact)
    return hidden(readsOf(value), readsOf(replacement));
  const inner = replaced(lookUp(value, name)[0]?.value ?? keyed("object", []), rest, replacement);
  return keyed("object", [
    ...value.entries.filter(({ key }) => key !== name),
    { key: name, value: inner, when: ALWAYS },
  ]);
}
