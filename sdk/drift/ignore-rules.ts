import { matchesGlob } from "../kube/glob";
import { groupKind, type ObjectRef } from "../kube/object";
import { covers, parsePathPattern, type PathPattern } from "../kube/path-pattern";
import type { Difference } from "./compare/compare";
import type { IgnoreRule } from "./settings";

/** A rule that selects the object at hand. */
export interface ActiveRule {
  pattern: PathPattern;
  manager?: string;
  reason: string;
}

/** @param today the date in UTC, as `YYYY-MM-DD` */
export function rulesFor(ref: ObjectRef, rules: readonly IgnoreRule[], today: string): ActiveRule[] {
  const selects = (pattern: string | undefined, text: string): boolean =>
    pattern === undefined || matchesGlob(pattern, text);
  return rules
    .filter(
      ({ kind, namespace, name, until }) =>
        [ref.kind, groupKind(ref)].some((spelling) => selects(kind?.toLowerCase(), spelling.toLowerCase())) &&
        selects(namespace, ref.namespace ?? "") &&
        selects(name, ref.name) &&
        (until === undefined || today <= until),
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

export function ruleCovering(
  rules: readonly ActiveRule[],
  { path, declaredAt }: Pick<Difference, "path" | "declaredAt">,
  managerNames: readonly string[],
): ActiveRule | undefined {
  return rules.find(
    ({ pattern, manager }) =>
      covers(pattern, path, declaredAt) &&
      (manager === undefined || managerNames.some((name) => matchesGlob(manager, name))),
  );
}
