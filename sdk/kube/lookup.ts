import { field, isFields } from "./object";

// What keeps work for each of an object's differences from going through all the others.

/** Computes once for each argument, which must not change afterwards. Nothing is kept longer than the argument. */
export function remembered<Argument extends object, Result>(
  compute: (argument: Argument) => Result,
): (argument: Argument) => Result {
  const results = new WeakMap<Argument, Result>();
  return (argument) => computedIn(results, argument, compute);
}

/** The value for a key, which is computed and stored if there is none yet. */
export function computedIn<Key, Value>(
  values: Pick<Map<Key, Value>, "get" | "has"> & { set(key: Key, value: Value): unknown },
  key: Key,
  compute: (key: Key) => Value,
): Value {
  const known = values.get(key);
  if (known !== undefined || values.has(key)) return known as Value;
  const value = compute(key);
  values.set(key, value);
  return value;
}

export function once<Result>(compute: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= compute());
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A text that equal values share, whatever the order of their keys. */
export function identityOf(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(identityOf).join()}]`;
  if (!isFields(value)) return String(value);
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${identityOf(value[name])}`).join()}}`;
}

export const itemsByName = remembered((items: readonly unknown[]) => groupBy(items, (item) => field(item, "name")));
