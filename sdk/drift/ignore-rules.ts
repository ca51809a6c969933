import { matchesGlob } from "../kube/glob";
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

/** @param now the time, in RFC 3339 */
export function rulesFor(ref: ObjectRef, rules: readonly IgnoreRule[], now: string): ActiveRule[] {
  return rules
    .filter(
      (rule) =>
        selectsKind(rule, ref) &&
        selects(rule.namespace, ref.namespace ?? "") &&
        selects(rule.name, ref.name) &&
        !hasExpired(rule, now),
    )
    .map(({ path, manager, reason, until }) => ({
      pattern: path === undefined ? [] : parsePathPattern(path),
      manager,
      reason: `ignore rule${until ? ` until ${until}` : ""}${reason ? `: ${reason}` : ""}`,
    }));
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

const indexes = new WeakMap<readonly ActiveRule[], PatternIndex<ActiveRule>>();

export function ruleCovering(
  rules: readonly ActiveRule[],
  { path, declaredAt }: Pick<Difference, "path" | "declaredAt">,
  managerNames: readonly string[],
): ActiveRule | undefined {
  if (rules.length === 0) return undefined;
  const index = indexes.get(rules) ?? new PatternIndex(rules, ({ pattern }) => [pattern]);
  indexes.set(rules, index);
  return index.find(
    path,
    declaredAt,
    ({ pattern, manager }) =>
      covers(pattern, path, declaredAt) &&
      (manager === undefined || managerNames.some((name) => matchesGlob(manager, name))),
  );
}
