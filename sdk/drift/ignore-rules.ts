import { matchesGlob } from "../kube/glob";
import { groupBy, remembered } from "../kube/lookup";
import { groupKind, type KindRef, type ObjectRef } from "../kube/object";
import { covers, parsePathPattern, type PathPattern } from "../kube/path-pattern";
import { PatternIndex } from "../kube/pattern-index";
import type { Difference } from "./compare/compare";
import { hasExpired } from "./expiry";
import type { IgnoreRule } from "./settings";

/** A rule that selects the object at hand. */
export interface ActiveRule {
  pattern: PathPattern;
  manager?: string;
  reason: string;
}

function selects(pattern: string | undefined, text: string): boolean {
  return pattern === undefined || matchesGlob(pattern, text);
}

export function selectsKind({ kind }: IgnoreRule, ref: KindRef): boolean {
  return [ref.kind, groupKind(ref)].some((spelling) => selects(kind?.toLowerCase(), spelling.toLowerCase()));
}

/** The positions of the rules, by the name that they select. Those with a wildcard or no name are under `undefined`. */
const byName = remembered((rules: readonly IgnoreRule[]) =>
  groupBy(rules.keys(), (position) => {
    const name = rules[position]?.name;
    return name?.includes("*") ? undefined : name;
  }),
);

const activated = remembered(({ path, manager, reason, until }: IgnoreRule): ActiveRule => ({
  pattern: path === undefined ? [] : parsePathPattern(path),
  manager,
  reason: `ignore rule${until ? ` until ${until}` : ""}${reason ? `: ${reason}` : ""}`,
}));

/** @param now the time, in RFC 3339 */
export function rulesFor(ref: ObjectRef, rules: readonly IgnoreRule[], now: string): ActiveRule[] {
  if (rules.length === 0) return [];
  return [undefined, ref.name]
    .flatMap((name) => byName(rules).get(name) ?? [])
    .sort((a, b) => a - b)
    .map((position) => rules[position] as IgnoreRule)
    .filter(
      (rule) =>
        selects(rule.name, ref.name) &&
        selects(rule.namespace, ref.namespace ?? "") &&
        selectsKind(rule, ref) &&
        !hasExpired(rule, now),
    )
    .map(activated);
}

/** A resource's own `ignoreChanges`. A path that cannot be read is skipped, as Pulumi skips it. */
export function rulesFromIgnoreChanges(paths: readonly string[]): ActiveRule[] {
  return paths.flatMap((path) => {
    try {
      const pattern = parsePathPattern(path.replace(/^stringData\b/, "data"));
      return [{ pattern, reason: "the resource's ignoreChanges" }];
    } catch {
      return [];
    }
  });
}

const indexOf = remembered((rules: readonly ActiveRule[]) => new PatternIndex(rules, ({ pattern }) => [pattern]));

export function ruleCovering(
  rules: readonly ActiveRule[],
  { path, declaredAt }: Pick<Difference, "path" | "declaredAt">,
  managerNames: readonly string[],
): ActiveRule | undefined {
  if (rules.length === 0) return undefined;
  return indexOf(rules).find(
    path,
    declaredAt,
    ({ pattern, manager }) =>
      covers(pattern, path, declaredAt) &&
      (manager === undefined || managerNames.some((name) => matchesGlob(manager, name))),
  );
}
