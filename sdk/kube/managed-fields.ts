import { computedIn, groupBy, identityOf, remembered } from "./lookup";
import { field, isFields, parseJson, type Fields, type ManagedFieldsEntry } from "./object";
import type { ItemStep, Path } from "./path";

/** A field whose owners are wanted. */
export interface FieldPosition {
  path: Path;
  /** The length of the path to the outermost atomic list or map. */
  atomicFrom: number;
}

/** Where a managedFields entry lists a field. */
export interface OwnedPath {
  /** The keys that lead to it in `fieldsV1`. */
  keys: string[];
  /** False when the entry owns only something inside it. */
  whole: boolean;
}

export function ownedPathOf(entry: ManagedFieldsEntry, { path, atomicFrom }: FieldPosition): OwnedPath | undefined {
  let node = entry.fieldsV1;
  const keys: string[] = [];
  for (let depth = 0; depth < path.length; depth++) {
    const step = path[depth] as string | ItemStep;
    if (!isFields(node)) return undefined;
    const key = typeof step === "string" ? `f:${step}` : itemKey(node, step);
    const child = key === undefined ? undefined : field(node, key);
    if (key === undefined || !isFields(child)) {
      return keys.length >= atomicFrom && isLeafAgain(node) ? { keys, whole: true } : undefined;
    }
    keys.push(key);
    node = child;
  }
  if (!isFields(node)) return undefined;
  // An apply records a struct only through its fields.
  const applied = entry.operation === "Apply" && typeof path.at(-1) === "string";
  return { keys, whole: applied || isLeaf(node) || "." in node };
}

function isLeaf(node: Fields): boolean {
  return Object.keys(node).every((key) => key === ".");
}

const isLeafAgain = remembered(isLeaf);

/** A key of `fieldsV1` that stands for a list item: `v:VALUE`, or `k:{...}` with the fields that identify it. */
interface ItemKey {
  key: string;
  position: number;
  /** Undefined for a value. */
  names?: string[];
  /** The identity of the value, or of the list of those fields' values. */
  identity: string;
}

function parseItemKey(key: string, position: number): ItemKey[] {
  if (!/^[kv]:/.test(key)) return [];
  const value = parseJson(key.slice(2));
  if (key.startsWith("v:")) return [{ key, position, identity: identityOf(value) }];
  return isFields(value)
    ? [{ key, position, names: Object.keys(value), identity: identityOf(Object.values(value)) }]
    : [];
}

/** A node's item keys, grouped by the fields that they have, and then by identity. */
const itemKeysIn = remembered((node: Fields) =>
  [...groupBy(Object.keys(node).flatMap(parseItemKey), ({ names }) => JSON.stringify(names)).values()].map((keys) => ({
    names: keys[0].names,
    byIdentity: groupBy(keys, ({ identity }) => identity),
  })),
);

/** Every key of a node that stands for an item. */
export function keysOfItem(node: Fields, { item, key: identity }: ItemStep): string[] {
  const usual = usualKeyIn(node, identity);
  const found = itemKeysIn(node).flatMap(({ names, byIdentity }) => {
    const parts = names?.map((name) => field(item, name) ?? field(identity, name));
    return byIdentity.get(identityOf(parts ?? item)) ?? [];
  });
  const keys = found.sort((a, b) => a.position - b.position).map(({ key }) => key);
  return usual === undefined || keys.includes(usual) ? keys : [usual, ...keys];
}

function usualKeyIn(node: Fields, identity: Fields | undefined): string | undefined {
  const usual = identity && `k:${JSON.stringify(identity)}`;
  return usual !== undefined && Object.hasOwn(node, usual) ? usual : undefined;
}

function itemKey(node: Fields, step: ItemStep): string | undefined {
  // The server's usual spelling spares parsing every key.
  return usualKeyIn(node, step.key) ?? keysOfItem(node, step)[0];
}

/** The part of a field set that lies at the given keys. */
export function fieldsAt(set: Fields, [key, ...deeper]: readonly string[]): Fields {
  if (key === undefined) return set;
  const child = field(set, key);
  return isFields(child) ? { [key]: fieldsAt(child, deeper) } : {};
}

/** A field set without what lies at any of these places. Undefined if nothing is left. */
export function withoutFields(set: Fields, places: readonly (readonly string[])[], depth = 0): Fields | undefined {
  if (places.some((keys) => keys.length === depth)) return undefined;
  const inside = groupBy(places, (keys) => keys[depth] ?? "");
  if (![...inside.keys()].some((key) => isFields(field(set, key)))) return set;
  const rest = Object.entries(set)
    .map(([key, child]) => {
      const below = inside.get(key);
      return [key, below && isFields(child) ? withoutFields(child, below, depth + 1) : child] as const;
    })
    .filter(([, child]) => child !== undefined);
  // In `fieldsV1` an empty node means that the whole value is owned, so none is left behind.
  return rest.length > 0 ? Object.fromEntries(rest) : undefined;
}

export function unionOfFields(a: Fields | undefined, b: Fields | undefined): Fields {
  return unionOfAll([a, b]);
}

export function unionOfAll(candidates: readonly unknown[]): Fields {
  const sets = candidates.filter(isFields);
  if (sets.length < 2) return sets[0] ?? {};
  const members = sets.map((set) => Object.entries(set));
  const merged = [...groupBy(members.flat(), ([key]) => key)].map(
    ([key, entries]) => [key, unionOfAll(entries.map(([, child]) => child))] as const,
  );
  const wasLeaf = members.some(({ length }) => length === 0);
  return Object.fromEntries(wasLeaf && merged.length > 0 ? [[".", {}], ...merged] : merged);
}

/** How many of a declaration's leaves an entry owns. */
export function countOwned(set: unknown, value: unknown): number {
  if (!isFields(set)) return 0;
  if (isLeaf(set)) return 1;
  const counts = Array.isArray(value)
    ? itemKeysIn(set).flatMap(({ names, byIdentity }) =>
        [...byIdentity].flatMap(([identity, [{ key }]]) =>
          (positionsIn(value, names).get(identity) ?? []).map((position) => countOwned(set[key], value[position])),
        ),
      )
    : Object.keys(set).map((key) => {
        const isDeclared = key.startsWith("f:") && isFields(value) && Object.hasOwn(value, key.slice(2));
        return isDeclared ? countOwned(set[key], value[key.slice(2)]) : 0;
      });
  return counts.reduce((sum, count) => sum + count, 0);
}

const indexesOf = remembered<readonly unknown[], Map<string, Map<string, number[]>>>(() => new Map());

/** The positions of a list's items, by the identity of these fields' values, or else of the whole item. */
function positionsIn(list: readonly unknown[], names: readonly string[] | undefined): Map<string, number[]> {
  return computedIn(indexesOf(list), JSON.stringify(names ?? null), () =>
    groupBy(list.keys(), (position) =>
      identityOf(names?.map((name) => field(list[position], name) ?? undefined) ?? list[position]),
    ),
  );
}

/** The part of a field set that lies within a declared value. */
export function declaredPartOf(owned: Fields, declared: unknown): Fields {
  if (typeof declared !== "object") return owned;
  const kept = Object.entries(owned).flatMap(([key, inner]) => {
    if (!/^[fk]:/.test(key) || !isFields(inner)) return [[key, inner]];
    const part = valueOfMember(declared, key);
    return part == null ? [] : [[key, declaredPartOf(inner, part)]];
  });
  return Object.fromEntries(kept) as Fields;
}

/** The field or list item that a key of `fieldsV1`, `f:name` or `k:{...}`, stands for. */
export function valueOfMember(value: unknown, key: string): unknown {
  return key.startsWith("f:") ? field(value, key.slice(2)) : itemWithKey(value, JSON.parse(key.slice(2)));
}

/** A part of the key that the item leaves out, such as a port's protocol, has its default. */
function itemWithKey(list: unknown, key: Fields): unknown {
  if (!Array.isArray(list)) return undefined;
  const positions = positionsIn(list, Object.keys(key));
  const spellings = Object.values(key).reduce<unknown[][]>(
    (starts, value) => starts.flatMap((start) => [value, undefined].map((part) => [...start, part])),
    [[]],
  );
  return list[Math.min(...spellings.map((parts) => positions.get(identityOf(parts))?.[0] ?? Infinity))];
}
