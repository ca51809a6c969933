import { hasExpired } from "../drift/expiry";
import { selectsKind } from "../drift/ignore-rules";
import type { IgnoreRule } from "../drift/settings";
import { pluralOf } from "../kube/kinds";
import { groupKind, type KindRef } from "../kube/object";
import { parsePathPattern } from "../kube/path-pattern";
import { deadEndOf, deepest, type DeadEnd } from "../kube/pattern-check";
import type { Schema } from "../kube/schema";
import { closestMatch } from "../validation/spelling";
import { placeOfRule } from "./settings";

export interface KnownKind extends KindRef {
  schema: Schema;
}

/** Without a group, these often mean another kind than the one that a run has: Helm's, or Istio's. */
const SHARED_NAMES = ["Release", "Gateway"];
const FIELDS_LISTED = 12;

export function expiryWarning(rule: IgnoreRule, now: string): string | undefined {
  if (!hasExpired(rule, now)) return undefined;
  return `${lead(rule, "until")} has expired (until ${rule.until}), and hides nothing. Remove it, or give it a later until.`;
}

/** A warning for a kind that is nearly one of the run's. Other runs may share the rule, so no other kind gets one. */
export function kindWarning(rule: IgnoreRule, kinds: readonly KindRef[]): string | undefined {
  const { kind } = rule;
  if (kind === undefined || kind.includes("*") || kinds.some((it) => selectsKind(rule, it))) return undefined;
  const letters = (text: string): string => [...text.toLowerCase()].sort().join("");
  // Real kinds can be as alike as Role and Rule, so only a plural, a final s or letters out of order count.
  const meant = kinds
    .flatMap((it) => [it.kind, groupKind(it)])
    .find((it) => [it, pluralOf(it), it.replace(/s$/, "")].some((spelling) => letters(spelling) === letters(kind)));
  return meant && `${lead(rule, "kind")} has a kind that nothing here has. Did you mean "${meant}"?`;
}

/**
 * A warning for a path that none of the rule's kinds has.
 * @param kinds those that the run has read. Other runs may share the rule, and have other kinds
 * @param options.isPartial the run may yet read a kind of the same name in another group
 */
export function pathWarning(
  rule: IgnoreRule,
  kinds: readonly KnownKind[],
  { isPartial = false } = {},
): string | undefined {
  const { path, kind } = rule;
  if (path === undefined) return undefined;
  const pattern = parsePathPattern(path);
  const ends = kinds.filter((it) => selectsKind(rule, it)).map(({ schema }) => deadEndOf(pattern, schema));
  const furthest = deepest(ends);
  if (furthest === undefined) return undefined;
  const rivals = ends.filter((end) => end?.depth === furthest.depth).filter((end) => end !== undefined);
  const slip = rivals.flatMap((end) => SLIPS.flatMap((describe) => describe(end) || []))[0];
  // A kind that this run does not have may have the path, unless that looks like a slip.
  const namesOneKind = kind !== undefined && !kind.includes("*");
  const mayBeShared = SHARED_NAMES.includes(kind ?? "") || (isPartial && !kind?.includes("."));
  if ((!namesOneKind || mayBeShared) && slip === undefined) return undefined;
  const lacking = namesOneKind ? `${kind} does not have` : "no kind that was checked has";
  return `${lead(rule, "path")} has a path that ${lacking}. ${slip ?? whatIsThere(furthest)}`;
}

/** The mistakes that can be told from a path of another kind. */
const SLIPS: ((end: DeadEnd) => string | false | undefined)[] = [
  ({ depth, name }) => depth === 0 && name?.includes("/") && "Write it with dots, such as spec.replicas.",
  ({ found, name = "", known }) =>
    found === "list" &&
    known.includes(name) &&
    `"${name}" is in the items of a list: put [*] or [name=NAME] before it.`,
  ({ found, name, known }) => {
    const match = found === "struct" && name !== undefined ? closestMatch(name, known) : undefined;
    return match && `Did you mean "${match}" for "${name}"?`;
  },
];

function whatIsThere({ found, name, known }: DeadEnd): string {
  if (found === "list") return `"${name}" follows a list: select an item with [*], [0] or [name=NAME].`;
  if (found === "value" && name !== undefined)
    return `"${name}" follows a plain value. Quote a key that has dots, as in labels["example.com/team"].`;
  if (name === undefined) return "It selects an item of something that is not a list.";
  const fix = known.length <= FIELDS_LISTED ? `Use one of: ${known.join(", ")}.` : "Copy the path from a finding.";
  return `There is no field "${name}" there. ${fix}`;
}

/** `plumbline.yaml:4: the ignore rule {kind: Pod, path: spec.x}`. */
function lead(rule: IgnoreRule, key: keyof IgnoreRule): string {
  const { kind, namespace, name, path, manager } = rule;
  const selectors = Object.entries({ kind, namespace, name, path, manager }).filter(([, value]) => value !== undefined);
  return `${placeOfRule(rule, key) ?? "guard()"}: the ignore rule {${selectors.map((it) => it.join(": ")).join(", ")}}`;
}
