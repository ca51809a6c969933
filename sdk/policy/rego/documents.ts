import { computedIn, groupBy } from "../../kube/lookup";
import { ALWAYS, anyOf, dependingOn } from "./conditions";
import type { Document, Rule } from "./syntax";
import { hidden, keyed, orElse, presenceReads, readsOf, setOf, type Entry, type Outcome, type Value } from "./values";

/** A way in which a rule's body holds, with the keys and the value of its head. */
export interface Solution extends Outcome {
  keys: Value[];
}

/** Whatever is stored in `data` beside the rules. It is the same for the masked object and for the real one. */
export const STORED: Entry = { key: hidden(), value: hidden(), when: dependingOn() };

/** Puts the solutions of rules together as OPA does. Each document is worked out once, and only if it is asked for. */
export class Documents {
  private readonly known = new Map<Document, Outcome[]>();

  /** @param solve for one rule, without its `else` */
  constructor(private readonly solve: (rule: Rule, operands: readonly Value[]) => Solution[]) {}

  outcomesOf(document: Document): Outcome[] {
    return computedIn(this.known, document, ({ rules }) => {
      if (rules.some(({ parameters }) => parameters)) return [];
      if (rules.length === 0 || rules.some(({ keys }) => keys.length > 0)) return [this.objectOf(document)];
      if (!rules.some(({ contains }) => contains)) return this.resultsOf(rules, []);
      return [{ value: setOf(rules.flatMap((rule) => this.solve(rule, []))), when: ALWAYS }];
    });
  }

  /** The result of a function, or of rules that have one value. */
  resultsOf(rules: readonly Rule[], operands: readonly Value[]): Outcome[] {
    const withElse = (rule: Rule | undefined): Outcome[] =>
      rule ? orElse(this.solve(rule, operands), () => withElse(rule.otherwise)) : [];
    const resultsWhere = (isDefault: boolean) => rules.filter((it) => it.isDefault === isDefault).flatMap(withElse);
    const results = orElse(resultsWhere(false), () => resultsWhere(true));
    return [...groupBy(results, ({ value }) => value)].map(([value, ways]) => ({
      value,
      when: anyOf(ways.map(({ when }) => when)) ?? ALWAYS,
    }));
  }

  /** A package, or rules such as `annotations[name]` and `annotations["tier"]`. */
  private objectOf({ rules, children }: Document): Outcome {
    const solutions = rules.flatMap((rule) => this.solve(rule, []));
    const entries = [
      ...solutions.map(({ keys: [key = null], value, when }) => ({ key, value, when })),
      ...[...children].flatMap(([key, child]) => this.outcomesOf(child).map((outcome) => ({ ...outcome, key }))),
    ];
    const object = keyed("object", rules.length > 0 ? entries : [...entries, STORED]);
    // The parts that deeper heads give would have to be merged, so the whole depends on all of them.
    const isDeep = rules.some(({ keys, contains }) => keys.length > 1 || contains);
    return {
      value: isDeep ? hidden(readsOf(object), ...solutions.flatMap(({ keys }) => keys.map(readsOf))) : object,
      when: rules.length > 0 ? ALWAYS : dependingOn(presenceReads(entries)),
    };
  }
}
