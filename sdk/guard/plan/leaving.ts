import { guardAnnotationsIn } from "../../drift/stored/resource";
import { formatLocation } from "../../kube/path";
import { anchorOf, ignorablePaths } from "../provider/ignore-changes";
import { isReplacedAt, seenBy } from "./holding";
import { patternsMetBy, replacesOnAnnotations } from "./replace-on-changes";
import type { Situation } from "./situation";

/** The `ignoreChanges` without which Pulumi alone would replace an unchanged object. */
export function ignoredWithoutGuard(situation: Situation): string[] {
  const { program, stored } = situation;
  const { declared } = program;
  const annotations = guardAnnotationsIn(stored.inputs, declared);
  const { inState, afterRefresh } = seenBy(situation, annotations);
  const replacing = [...inState, ...afterRefresh]
    .map(({ at }) => at)
    .filter((at) => isReplacedAt(situation, at) || patternsMetBy(program, [at]).length > 0);
  const own = replacesOnAnnotations(program)
    ? Object.keys(annotations).map((key) => ["metadata", "annotations", key])
    : [];
  return ignorablePaths(declared, [...replacing.map(anchorOf), ...own])
    .map(formatLocation)
    .sort();
}
