import { field, isFields, type Fields } from "../../kube/object";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";

/** In a list without keys, two items that differ in one of these are different items. */
export const NAMING_FIELDS = ["name", "key"];

/** The fields that identify an item in a path, if any do. */
export function keyOf(item: unknown, list: Schema): Fields | undefined {
  if (!list.listKeys) {
    const name = NAMING_FIELDS.find((each) => typeof field(item, each) === "string");
    return name === undefined ? undefined : keyWith(name, field(item, name));
  }
  let key: Fields | undefined;
  list.listKeys.forEach((name) => {
    const value = field(item, name) ?? list.items.field(name).default;
    if (value !== undefined) key = key ? { ...key, [name]: value } : keyWith(name, value);
  });
  return key;
}

/** Nearly every key is a name, and a field whose name is computed is slow to make. */
function keyWith(name: string, value: unknown): Fields {
  return name === "name" ? { name: value } : { [name]: value };
}

/** The items of a keyed list whose key another item has too, if there are any. */
export function repeatedItems(items: readonly unknown[], list: Schema): Set<unknown> | undefined {
  if (!list.listKeys || items.length < 2) return undefined;
  const first = new Map<string, unknown>();
  let repeated: Set<unknown> | undefined;
  items.forEach((item) => {
    const key = JSON.stringify(keyOf(item, list));
    if (first.has(key)) (repeated ??= new Set()).add(first.get(key)).add(item);
    else first.set(key, item);
  });
  return repeated;
}

/** Whether any list in a value has such items, for which the server refuses an apply. */
export function repeatsAKey(value: unknown, schema: Schema): boolean {
  if (Array.isArray(value))
    return repeatedItems(value, schema) !== undefined || value.some((item) => repeatsAKey(item, schema.items));
  return isFields(value) && Object.entries(value).some(([name, inner]) => repeatsAKey(inner, schema.field(name)));
}

export function hasUnknownIdentity(item: unknown, list: Schema): boolean {
  return item === UNKNOWN || (list.listKeys ?? []).some((name) => field(item, name) === UNKNOWN);
}
