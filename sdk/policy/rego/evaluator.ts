import { bind, isPattern, iterate, nested, provided, UNBOUND, type Bindings } from "./bindings";
import { BUILTINS, callBuiltin } from "./builtins";
import { allOf, anyOf, dependingOn, not, union, type Condition } from "./conditions";
import { Documents, STORED, type Solution } from "./documents";
import type { Document, Expression, Rule, Term } from "./syntax";
import {
  arrayOf,
  entriesOf,
  equal,
  hidden,
  isCollection,
  isHidden,
  keyed,
  lookUp,
  readsOf,
  replaced,
  scalar,
  setOf,
  truthOf,
  typeOf,
  unorderedArray,
  type Outcome,
  type Value,
} from "./values";

/** The policy does something whose effect is not known here. The message completes "the policy ...". */
export class CannotFollow extends Error {}

const UNSUPPORTED = "uses Rego that Plumbline does not know";
/** A second or two. Ordinary policies take a few hundred steps for an object. */
const MOST_STEPS = 2_000_000;

type Evaluated<Result = Value> = [Result, Bindings];
type Of<Union extends { is: string }, Is> = Union & { is: Is };

/**
 * Follows every way that OPA could take through a policy, whatever the input's masked places hold, and notes which of
 * them each way depends on. It decides nothing: where it does not know an answer, it follows both.
 */
export class Evaluator {
  private readonly documents = new Documents((rule, operands) => this.solveRule(rule, operands));

  constructor(
    private readonly root: Document,
    private readonly input: Value,
    private readonly budget = { steps: MOST_STEPS },
  ) {}

  /** The values that a place below `data` may have. */
  outcomesAt(path: readonly string[]): Outcome[] {
    const steps = path.map((value): Term => ({ is: "scalar", value }));
    return this.descendRules(this.root, steps, UNBOUND).map(([value, { when }]) => ({ value, when }));
  }

  private spend(): void {
    if (--this.budget.steps < 0) throw new CannotFollow("has too many ways to follow");
  }

  private solveRule({ parameters = [], body, keys, value }: Rule, operands: readonly Value[]): Solution[] {
    return this.matchEach(parameters, operands, UNBOUND)
      .flatMap((bindings) => this.solve(body, bindings))
      .flatMap((bindings) => this.evaluateEach([value, ...keys], bindings))
      .map(([[result = null, ...rest], { when }]) => ({ value: result, keys: rest, when }));
  }

  private solve(body: readonly Expression[], start: Bindings): Bindings[] {
    return body.reduce((ways, expression) => ways.flatMap((way) => this.solveOne(expression, way)), [start]);
  }

  private holds(body: readonly Expression[], starts: readonly Bindings[]): Condition | undefined {
    return anyOf(starts.flatMap((start) => this.solve(body, start)).map(({ when }) => when));
  }

  private solveOne(expression: Expression, bindings: Bindings): Bindings[] {
    this.spend();
    switch (expression.is) {
      case "term":
        return this.evaluate(expression.term, bindings).flatMap(([value, way]) => provided(way, truthOf(value)));
      case "call":
        return this.call(expression, bindings);
      case "not":
        return provided(bindings, not(this.holds(expression.body, [nested(bindings)])));
      case "every":
        return this.evaluate(expression.domain, bindings).flatMap(([all, way]) => this.every(expression, all, way));
      case "with":
        return this.evaluate(expression.value, bindings).flatMap(([value, way]) =>
          this.replacing(expression.target, value).solve(expression.body, way),
        );
      case "unsupported":
        throw new CannotFollow(UNSUPPORTED);
    }
  }

  private every({ key, item, body }: Of<Expression, "every">, domain: Value, bindings: Bindings): Bindings[] {
    const passes = entriesOf(domain).map((entry) => {
      const starts = this.matchEach([item, ...(key ? [key] : [])], [entry.value, entry.key], nested(bindings));
      return anyOf([not(entry.when), this.holds(body, starts)]);
    });
    // Versions of OPA differ on a domain that is no collection.
    const isDomain = isCollection(domain) ? [] : [dependingOn(...(typeOf(domain) ? [] : [readsOf(domain)]))];
    return provided(bindings, allOf([...isDomain, ...passes]));
  }

  private replacing([root, ...path]: readonly string[], value: Value): Evaluator {
    if (root === "input") return new Evaluator(this.root, replaced(this.input, path, value), this.budget);
    const isStored = root === "data" && this.documentAt(path) === undefined && !this.isInsideRule(path);
    if (isStored && readsOf(value).size === 0) return this;
    throw new CannotFollow('uses "with" on a rule or a function, or to put a masked value into data');
  }

  private documentAt(path: readonly string[]): Document | undefined {
    return path.reduce<Document | undefined>((document, name) => document?.children.get(name), this.root);
  }

  /** Whether a place is a rule's value, or a part of one, and not a package. */
  isInsideRule(path: readonly string[]): boolean {
    return path.some((_, depth) => Boolean(this.documentAt(path.slice(0, depth + 1))?.rules.length));
  }

  private call({ operator, operands }: Of<Expression, "call">, bindings: Bindings): Bindings[] {
    const [name, [first, second]] = [operator.join("."), operands];
    if (name === "eq" && first && second) return this.unify(first, second, bindings);
    if (name === "walk" && first && second)
      return this.evaluate(first, bindings).flatMap(([value, way]) => this.walk(value, [], second, way));

    const rules = operator[0] === "data" ? this.documentAt(operator.slice(1))?.rules : undefined;
    if (operator[0] === "data" && !rules?.length) throw new CannotFollow(UNSUPPORTED);
    // One operand more than the function takes is its result.
    const last = operands.at(-1);
    const guessed = operands.length - Number(last !== undefined && isPattern(last, bindings));
    const arity = rules ? (rules[0]?.parameters?.length ?? 0) : (BUILTINS.get(name)?.length ?? guessed);
    const result = operands[arity];
    return this.evaluateEach(operands.slice(0, arity), bindings).flatMap(([values, way]) =>
      this.branch(rules ? this.documents.resultsOf(rules, values) : callBuiltin(name, values), way).flatMap(
        ([value, next]) => (result ? this.match(result, value, next) : provided(next, truthOf(value))),
      ),
    );
  }

  private walk(value: Value, path: readonly Value[], pattern: Term, bindings: Bindings): Bindings[] {
    const here = this.match(pattern, arrayOf([arrayOf(path), value]), bindings);
    const below = iterate(value, bindings).flatMap(([entry, way]) =>
      isHidden(value)
        ? this.match(pattern, arrayOf([hidden(value.reads, ...path.map(readsOf)), entry.value]), way)
        : this.walk(entry.value, [...path, entry.key], pattern, way),
    );
    return [...here, ...below];
  }

  private unify(a: Term, b: Term, bindings: Bindings): Bindings[] {
    const [pattern, other] = isPattern(b, bindings) ? [b, a] : [a, b];
    if (pattern.is === "array" && other.is === "array" && pattern.items.length === other.items.length) {
      const pairs = pattern.items.map((item, index) => [item, other.items[index] ?? item] as const);
      return pairs.reduce((ways, pair) => ways.flatMap((way) => this.unify(...pair, way)), [bindings]);
    }
    return this.evaluate(other, bindings).flatMap(([value, way]) => this.match(pattern, value, way));
  }

  private match(term: Term, value: Value, bindings: Bindings): Bindings[] {
    this.spend();
    if (term.is === "var" && isPattern(term, bindings)) return [bind(bindings, term.name, value)];
    if ((term.is !== "array" && term.is !== "object") || !isPattern(term, bindings))
      return this.evaluate(term, bindings).flatMap(([own, way]) => provided(way, equal(own, value)));
    if ((typeOf(value) ?? term.is) !== term.is) return [];

    const positions = term.items.map((_, index): Term => ({ is: "scalar", value: index }));
    return this.evaluateEach(term.is === "object" ? term.keys : positions, bindings).flatMap(([keys, way]) => {
      if (isCollection(value) && value.isExact && keys.every((key) => typeof key !== "object")) {
        const items = keys.flatMap((key) => lookUp(value, key).map((found) => found.value));
        return items.length === keys.length && items.length === value.entries.length
          ? this.matchEach(term.items, items, way)
          : [];
      }
      const reads = union([value, ...keys].map(readsOf));
      const items = keys.map(() => hidden(reads));
      return provided(way, dependingOn(reads)).flatMap((next) => this.matchEach(term.items, items, next));
    });
  }

  private matchEach(terms: readonly Term[], values: readonly Value[], start: Bindings): Bindings[] {
    return terms.reduce(
      (ways, term, index) => ways.flatMap((way) => this.match(term, values[index] ?? null, way)),
      [start],
    );
  }

  private branch(outcomes: readonly Outcome[], bindings: Bindings): Evaluated[] {
    return outcomes.flatMap(({ value, when }) => provided(bindings, when).map((way): Evaluated => [value, way]));
  }

  private evaluateEach(terms: readonly Term[], start: Bindings): Evaluated<Value[]>[] {
    const extend = ([values, way]: Evaluated<Value[]>, term: Term): Evaluated<Value[]>[] =>
      this.evaluate(term, way).map(([value, next]) => [[...values, value], next]);
    return terms.reduce<Evaluated<Value[]>[]>((all, term) => all.flatMap((one) => extend(one, term)), [[[], start]]);
  }

  private evaluate(term: Term, bindings: Bindings): Evaluated[] {
    this.spend();
    switch (term.is) {
      case "scalar":
        return [[scalar(term.value), bindings]];
      case "var":
        return this.variable(term.name, bindings);
      case "ref":
        return term.head.is === "var" && term.head.name === "data"
          ? this.descendRules(this.root, term.steps, bindings)
          : this.evaluate(term.head, bindings).flatMap(([value, way]) => this.descend(value, term.steps, way));
      case "array":
        return this.evaluateEach(term.items, bindings).map(([items, way]) => [arrayOf(items), way]);
      case "set":
        return this.evaluateEach(term.items, bindings).map(([items, way]) => [setOf(arrayOf(items).entries), way]);
      case "object":
        return this.object(term, bindings);
      case "comprehension":
        return [[this.comprehension(term, bindings), bindings]];
      case "unsupported":
        throw new CannotFollow(UNSUPPORTED);
    }
  }

  private variable(name: string, bindings: Bindings): Evaluated[] {
    if (name === "data") return this.descendRules(this.root, [], bindings);
    const value = name === "input" ? this.input : bindings.variables.get(name);
    if (value === undefined) throw new CannotFollow(UNSUPPORTED);
    return [[value, bindings]];
  }

  private object(term: Of<Term, "object">, bindings: Bindings): Evaluated[] {
    return this.evaluateEach([...term.keys, ...term.items], bindings).map(([values, way]) => {
      const items = arrayOf(values.slice(term.keys.length)).entries;
      const object = keyed(
        "object",
        items.map((item, index) => ({ ...item, key: values[index] ?? null })),
      );
      // Of two equal keys, one overwrites the other.
      return [object.isExact ? object : hidden(readsOf(object)), way];
    });
  }

  private comprehension({ of, key, item, body }: Of<Term, "comprehension">, bindings: Bindings): Value {
    const found = this.solve(body, nested(bindings))
      .flatMap((way) => this.evaluateEach([key, item], way))
      .map(([[name = null, value = null], way]) => ({ ...way, key: name, value }));
    if (of !== "array") return of === "set" ? setOf(found) : keyed("object", found);
    return unorderedArray(found, union(found.map(({ order }) => order)), union(found.map(({ merging }) => merging)));
  }

  private descend(container: Value, [step, ...rest]: readonly Term[], bindings: Bindings): Evaluated[] {
    if (step === undefined) return [[container, bindings]];
    const inside = isPattern(step, bindings)
      ? iterate(container, bindings).flatMap(([{ key, value }, way]) =>
          this.match(step, key, way).map((next): Evaluated => [value, next]),
        )
      : this.evaluate(step, bindings).flatMap(([key, way]) => this.branch(lookUp(container, key), way));
    return inside.flatMap(([value, way]) => this.descend(value, rest, way));
  }

  /** Goes through packages step by step, so that no rule is followed that the reference does not lead to. */
  private descendRules(document: Document, steps: readonly Term[], bindings: Bindings): Evaluated[] {
    const [step, ...rest] = steps;
    if (step === undefined || document.rules.length > 0) {
      const outcomes = this.branch(this.documents.outcomesOf(document), bindings);
      return outcomes.flatMap(([value, way]) => this.descend(value, steps, way));
    }
    const named = step.is === "scalar" && typeof step.value === "string" && document.children.get(step.value);
    if (named) return this.descendRules(named, rest, bindings);
    const inRules = [...document.children].flatMap(([name, child]) =>
      this.match(step, name, bindings).flatMap((way) => this.descendRules(child, rest, way)),
    );
    return [...inRules, ...this.descend(STORED.value, steps, bindings)];
  }
}
