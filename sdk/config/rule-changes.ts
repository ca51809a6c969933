import type { IgnoreRule } from "../drift/settings";

/** Why a rule is there, and for how long. */
export interface Terms {
  reason: string;
  until?: string;
}

export interface RuleChanges {
  added: IgnoreRule[];
  /** The new terms of rules that the file has, by their position in `ignore`. */
  renewed: Map<number, Terms>;
}

/** The same for two rules that select the same. */
export function selectorsOf({ kind, namespace, name, path, manager }: IgnoreRule): string {
  return JSON.stringify([kind, namespace, name, path, manager]);
}

/** What gives a file these rules on these terms, with none of them twice. */
export function changesFor(existing: readonly IgnoreRule[], wanted: readonly IgnoreRule[], terms: Terms): RuleChanges {
  const rules = new Map(wanted.map((rule) => [selectorsOf(rule), { ...rule, ...terms }]));
  const present = new Set(existing.map(selectorsOf));
  return {
    added: [...rules].flatMap(([selectors, rule]) => (present.has(selectors) ? [] : rule)),
    renewed: new Map(existing.flatMap((rule, index) => (rules.has(selectorsOf(rule)) ? [[index, terms]] : []))),
  };
}
