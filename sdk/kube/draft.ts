import { isFields, valueAt, type Fields, type Location } from "./object";

/** For many changes, what `withValueAt` is for one: each map or list is copied once, and the original stays as it is. */
export class Draft<T> {
  /** The copies, which may be changed in place, each with its number of keys. */
  private readonly sizes = new Map<unknown, number>();

  constructor(public value: T) {}

  /** Sets one place, or removes it when `replacement` is undefined. */
  set(location: Location, replacement: unknown): void {
    this.value = this.changed(this.value, location, 0, replacement) as T;
  }

  /** Whether a map or a list with nothing in it is at a place. */
  isEmptyAt(location: Location): boolean {
    const value = valueAt(this.value, location);
    if (Array.isArray(value)) return value.length === 0;
    return isFields(value) && (this.sizes.get(value) ?? Object.keys(value).length) === 0;
  }

  private changed(value: unknown, location: Location, depth: number, replacement: unknown): unknown {
    const step = location[depth];
    if (step === undefined) return replacement;
    const current = valueAt(value, [step]);
    if (current === undefined && replacement === undefined) return value;
    const child = this.changed(current, location, depth + 1, replacement);
    if (typeof step === "number") {
      const items = this.ownList(value);
      if (child === undefined) items.splice(step, 1);
      else items.splice(step, 1, child);
      return items;
    }
    const fields = this.ownFields(value);
    const growth = Number(current === undefined) - Number(child === undefined);
    this.sizes.set(fields, (this.sizes.get(fields) ?? 0) + growth);
    // An assignment would not make a key of `__proto__`.
    if (child === undefined) Reflect.deleteProperty(fields, step);
    else if (child !== current)
      Object.defineProperty(fields, step, { value: child, enumerable: true, writable: true, configurable: true });
    return fields;
  }

  private ownList(value: unknown): unknown[] {
    if (Array.isArray(value) && this.sizes.has(value)) return value;
    const copy: unknown[] = Array.isArray(value) ? value.slice() : [];
    this.sizes.set(copy, 0);
    return copy;
  }

  private ownFields(value: unknown): Fields {
    if (isFields(value) && this.sizes.has(value)) return value;
    const entries = Object.entries(isFields(value) ? value : {}).filter(([, entry]) => entry !== undefined);
    const copy = Object.fromEntries(entries);
    this.sizes.set(copy, entries.length);
    return copy;
  }
}

/** A copy with each place set in turn, or removed where its value is undefined. Untouched parts are shared. */
export function withValuesAt<T>(value: T, changes: readonly (readonly [Location, unknown])[]): T {
  const draft = new Draft(value);
  for (const [location, replacement] of changes) draft.set(location, replacement);
  return draft.value;
}
