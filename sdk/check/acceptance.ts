import { UNRECORDED } from "../drift/field-managers";
import { ruleCovering, rulesFor } from "../drift/ignore-rules";
import { ignoreRule } from "../drift/judge/rules/harmless";
import type { IgnoreRule } from "../drift/settings";
import { remembered } from "../kube/lookup";
import { groupKind } from "../kube/object";
import { literalPattern } from "../kube/path-pattern";
import { MASK } from "../secrets/secret-set";
import { placeOfFields, type Entry, type Place } from "./entries";

/** What an ignore rule can hide: a finding, or with the empty path an object that is missing or undeclared. */
export interface Hideable extends Place {
  entry: Entry;
  /** The names of which a rule's `manager` must match one. */
  writers: string[];
  /** The rule that hides it already, in words. */
  hiddenBy?: string;
}

const WHOLE: Place = { printed: "", path: [], declaredAt: [] };

/** An entry's findings. */
export function openIn(entry: Entry): Hideable[] {
  const { status, by } = entry.reported;
  if (status === "missing") return [{ ...WHOLE, entry, writers: [] }];
  if (status === "undeclared") return [{ ...WHOLE, entry, writers: [by ?? UNRECORDED] }];
  return entry.edits.map(({ printed, path, declaredAt, finding, judged }) => {
    const writer = finding.by ?? (judged && UNRECORDED);
    return { printed, path, declaredAt, entry, writers: writer === undefined ? [] : [writer] };
  });
}

/** What would be an entry's findings, but for ignore rules. */
export function hiddenIn(entry: Entry): Hideable[] {
  const { checked, reported } = entry;
  if (checked?.verdict === undefined) {
    return reported.ignored
      .filter(({ rule }) => rule === ignoreRule.id)
      .map(({ path, reason }) => ({ ...(path ? placeOfFields(path) : WHOLE), entry, writers: [], hiddenBy: reason }));
  }
  return checked.verdict.explained
    .filter(({ rule }) => rule === ignoreRule.id)
    .map((judged) => {
      const { path, declaredAt, owners, reason } = judged;
      const writers = [...owners.map(({ name }) => name), UNRECORDED];
      return { printed: checked.redactor.path(judged), path, declaredAt, entry, writers, hiddenBy: reason };
    });
}

/** The selectors of the narrowest rule that hides a finding. A `*` stands where the finding has a secret. */
export function narrowestRule({ entry, printed, writers: [writer] }: Hideable): IgnoreRule {
  const { reported, checked } = entry;
  const unmasked = (text: string | undefined) => text?.replaceAll(MASK, "*");
  return {
    // A CRD may spell its kind in lower case, which a rule may not.
    kind: groupKind(reported).replace(/^./, (first) => first.toUpperCase()),
    namespace: unmasked(reported.namespace),
    name: unmasked(reported.name),
    path: unmasked(literalPattern(printed)) || undefined,
    manager: unmasked(writer === UNRECORDED || !writer || !checked ? writer : checked.redactor.text(writer)),
  };
}

/** Those of an entry's findings that the rules hide, as the judge decides it. */
export function hiddenBy(rules: readonly IgnoreRule[], findings: readonly Hideable[], now: string): Hideable[] {
  const [first] = findings;
  const active = first ? rulesFor(first.entry.ref, rules, now) : [];
  return findings.filter((finding) => ruleCovering(active, finding, finding.writers));
}

/** Where the rule for a finding has to reach further than the finding does. */
export function overreachOf(finding: Hideable): string[] {
  const rule = narrowestRule(finding);
  return OVERREACHES.flatMap((describe) => describe(rule, finding) || []);
}

const reorderedIn = remembered(
  ({ edits }: Entry) =>
    new Set(edits.filter(({ finding }) => finding.change === "reordered").map(({ printed }) => printed)),
);

const OVERREACHES: ((rule: IgnoreRule, finding: Hideable) => string | false | undefined)[] = [
  ({ path }) =>
    path?.includes("*") && `its path has a secret, so the rule has ${path}, and hides whatever matches that`,
  ...(["namespace", "name", "manager"] as const).map((key) => (rule: IgnoreRule) => {
    const pattern = rule[key];
    return (
      pattern?.includes("*") && `its ${key} is secret or has a *, so the rule applies to any that matches ${pattern}`
    );
  }),
  (_, { printed, path, declaredAt }) =>
    path.some((step, depth) => typeof step !== "string" && !step.key && step.index !== declaredAt[depth]) &&
    `the rule for ${printed} names a position, so it hides whichever item is there, and not this one if it moves`,
  (_, { entry }) =>
    entry.reported.status === "missing" && "the rule for a deletion also hides every edit, should the object come back",
  ({ manager }, { entry }) =>
    entry.reported.status === "undeclared" &&
    `the rule hides any object of this name, whatever is in it. Remove the rule once the object is declared, or it hides ${manager === UNRECORDED ? "removals" : `what ${manager} writes`} there`,
  ({ manager }, { entry, printed }) =>
    reorderedIn(entry).has(printed) &&
    `the rule for the order of ${printed} also hides ${manager === UNRECORDED ? "a removal" : `what ${manager} changes`} in that list`,
];
