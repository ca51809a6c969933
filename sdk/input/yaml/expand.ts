import { type Fields, type Location, isFields } from "../../kube/object";
import { INPUT_LIMITS } from "../size-limits";
import { isMergeMarker } from "./schema";

/** How js-yaml spells a key that is itself a mapping, which is what `{{ name }}` is to YAML. */
const MAPPING_AS_KEY = "[object Object]";

export class ExpansionError extends Error {
  constructor(
    message: string,
    readonly location: Location,
  ) {
    super(message);
  }
}

/** Turns one file's parsed documents into JSON trees: aliases copied, merge keys applied, limits kept. */
export class Expander {
  private valuesLeft: number;
  private charactersLeft: number;
  private readonly location: (string | number)[] = [];

  /** Without aliases, a text has fewer values and characters than its length. */
  constructor(textLength: number) {
    this.valuesLeft = textLength + INPUT_LIMITS.aliasValues;
    this.charactersLeft = textLength + INPUT_LIMITS.aliasCharacters;
  }

  expand(value: unknown): unknown {
    this.charge(1, typeof value === "string" ? value.length : 0);
    if (typeof value === "string") return isMergeMarker(value) ? "<<" : value;
    if (typeof value === "number" && !Number.isFinite(value)) {
      this.fail("infinity and not-a-number cannot be sent to Kubernetes. Put the value in quotes if it is text.");
    }
    if (typeof value !== "object" || value === null) return value;
    if (this.location.length >= INPUT_LIMITS.depth) {
      this.fail(`values are nested more than ${INPUT_LIMITS.depth} levels deep, or an alias is inside its own anchor.`);
    }
    return Array.isArray(value) ? value.map((item, index) => this.child(index, item)) : this.mapping(value as Fields);
  }

  private child(step: string | number, value: unknown): unknown {
    this.location.push(step);
    const expanded = this.expand(value);
    this.location.pop();
    return expanded;
  }

  private mapping(source: Fields): Fields {
    const result: Fields = {};
    for (const key of keysOf(source)) {
      if (key === MAPPING_AS_KEY) this.fail("a key must be text. If this is a template, render it first.");
      this.charge(0, key.length);
      const value = this.child(key, source[key]);
      if (isMergeMarker(key)) this.merge(result, value);
      else setField(result, key, value);
    }
    return result;
  }

  private merge(target: Fields, value: unknown): void {
    // Of several mappings the first wins, so it is copied last.
    for (const source of Array.isArray(value) ? value.toReversed() : [value]) {
      if (!isFields(source)) this.fail("the merge key << takes a mapping or a list of mappings.");
      for (const [key, entry] of Object.entries(source)) setField(target, key, entry);
    }
  }

  private charge(values: number, characters: number): void {
    this.valuesLeft -= values;
    this.charactersLeft -= characters;
    if (this.valuesLeft < 0) this.fail(`aliases expand to more than the limit of ${INPUT_LIMITS.aliasValues} values.`);
    if (this.charactersLeft < 0) {
      this.fail(`aliases expand to more than the limit of ${INPUT_LIMITS.aliasCharacters} characters.`);
    }
  }

  private fail(message: string): never {
    throw new ExpansionError(message, [...this.location]);
  }
}

/** JavaScript lists keys such as `9000` first, wherever they stood. A merge key usually comes before what overrides it. */
function keysOf(mapping: Fields): string[] {
  const keys = Object.keys(mapping);
  const numbers = keys.findIndex((key) => !/^(0|[1-9]\d*)$/.test(key));
  return numbers > 0 ? [...keys.slice(numbers), ...keys.slice(0, numbers)] : keys;
}

function setField(target: Fields, key: string, value: unknown): void {
  // Assigning to `__proto__` would change the prototype instead of adding a key.
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}
