import { field, isFields, isSameValue, parseJson, type Fields, type ManagedFieldsEntry } from "./object";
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
      return keys.length >= atomicFrom && isLeaf(node) ? { keys, whole: true } : undefined;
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

function itemKey(node: Fields, { item, key: identity }: ItemStep): string | undefined {
  // The server's usual spelling spares parsing every key.
  const usual = identity && `k:${JSON.stringify(identity)}`;
  if (usual !== undefined && Object.hasOwn(node, usual)) return usual;
  return Object.keys(node).find((key) => {
    // Parsing this one would throw, which is slow.
    if (key === ".") return false;
    const value = parseJson(key.slice(2));
    if (key.startsWith("v:")) return isSameValue(value, item);
    if (!key.startsWith("k:") || !isFields(value)) return false;
    return Object.entries(value).every(([name, part]) => (field(item, name) ?? field(identity, name)) === part);
  });
}

/** Splits a field set into what lies at the given keys, and the rest. */
export function splitFields(set: Fields, [key, ...deeper]: readonly string[]): { taken: Fields; rest?: Fields } {
  if (key === undefined) return { taken: set };
  const child = field(set, key);
  if (!isFields(child)) return { taken: {}, rest: set };
  const inner = splitFields(child, deeper);
  const rest = Object.entries({ ...set, [key]: inner.rest }).filter(([, value]) => value !== undefined);
  // In `fieldsV1` an empty node means that the whole value is owned, so none is left behind.
  return { taken: { [key]: inner.taken }, rest: rest.length > 0 ? Object.fromEntries(rest) : undefined };
}

export function unionOfFields(a: Fields | undefined, b: Fields | undefined): Fields {
  if (a === undefined || b === undefined) return a ?? b ?? {};
  const merged = [...new Set([...Object.keys(a), ...Object.keys(b)])].map((key) => {
    const [left, right] = [field(a, key), field(b, key)];
    return [key, unionOfFields(isFields(left) ? left : undefined, isFields(right) ? right : undefined)] as const;
  });
  const wasLeaf = Object.keys(a).length === 0 || Object.keys(b).length === 0;
  return Object.fromEntries(wasLeaf && merged.length > 0 ? [[".", {}], ...merged] : merged);
}

/** How many of a declaration's leaves an entry owns. */
export function countOwned(set: unknown, value: unknown): number {
  if (!isFields(set)) return 0;
  if (isLeaf(set)) return 1;
  const counts = Array.isArray(value)
    ? value.map((item: unknown, index) => countOwned(field(set, itemKey(set, { index, item }) ?? ""), item))
    : Object.entries(isFields(value) ? value : {}).map(([name, child]) => countOwned(field(set, `f:${name}`), child));
  return counts.reduce((sum, count) => sum + count, 0);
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
  const items: unknown[] = Array.isArray(list) ? list : [];
  return items.find((item) => Object.entries(key).every(([name, value]) => (field(item, name) ?? value) === value));
}
