import { ALWAYS, both, NOTHING, union, type Condition, type Reads } from "./conditions";
import type { Term } from "./syntax";
import { entriesOf, isCollection, isScalar, readsOf, type Entry, type Value } from "./values";

/** One way through a body so far. */
export interface Bindings {
  variables: ReadonlyMap<string, Value>;
  when: Condition;
  /** What decides how early this way is taken, and how often. Only an array comprehension can tell. */
  order: Reads;
  merging: Reads;
}

export const UNBOUND: Bindings = { variables: new Map(), when: ALWAYS, order: NOTHING, merging: NOTHING };

/** For a body inside another, which sees its variables and has a condition of its own. */
export function nested({ variables }: Bindings): Bindings {
  return { ...UNBOUND, variables };
}

/** None if the condition never holds. */
export function provided(bindings: Bindings, condition: Condition | undefined): Bindings[] {
  if (condition === undefined) return [];
  return [condition.isSure ? bindings : { ...bindings, when: both(bindings.when, condition) }];
}

export function bind(bindings: Bindings, name: string, value: Value): Bindings {
  return { ...bindings, variables: new Map(bindings.variables).set(name, value) };
}

/** Whether a term has a variable that it is yet to be given, as `x` or `[path, _]`. */
export function isPattern(term: Term, bindings: Bindings): boolean {
  if (term.is === "var") return !["input", "data"].includes(term.name) && !bindings.variables.has(term.name);
  return (term.is === "array" || term.is === "object") && term.items.some((item) => isPattern(item, bindings));
}

/** Each entry of a value, with the way that leads to it. OPA goes through keys in their order, and so through a set's members. */
export function iterate(container: Value, bindings: Bindings): [Entry, Bindings][] {
  const entries = entriesOf(container);
  const merging = union([bindings.merging, (isCollection(container) && container.merging) || NOTHING]);
  const isAlone = entries.length === 1 && entries.every(({ key }) => isScalar(key) || key.at !== undefined);
  return entries.map((entry) => {
    const order = isAlone ? bindings.order : union([bindings.order, readsOf(entry.key)]);
    return [entry, { variables: bindings.variables, when: both(bindings.when, entry.when), order, merging }];
  });
}
