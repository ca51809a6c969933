import type { Checked, Checker } from "../../check/checker";
import { isBuiltIn } from "../../kube/kinds";
import type { Handler } from "../../pulumi/hooks";
import { loadStackSecrets, sayOnce } from "../log";
import { upgradeResets } from "../messages";
import { guardRun } from "../run";

/** Warns of the edits that would have stayed, and that an upgrade of their release undoes. */
export function warningOfResets(objects: readonly Checked[], checker: Checker): Handler | undefined {
  const keepsAll = guardRun().mode() === "warn";
  const reset = objects.flatMap(({ result, verdict, redactor }) => {
    // Helm 3 patches a custom resource without looking at the live one.
    if (!verdict || !isBuiltIn(result)) return [];
    const kept = [
      ...verdict.drift.filter(({ unrepairable }) => keepsAll || unrepairable),
      ...verdict.explained.filter(({ rule }) => rule === "ignore-rule"),
    ];
    const edits = kept.filter(({ change }) => change !== "added");
    return edits.length > 0 ? { result, edits, redactor } : [];
  });
  if (reset.length === 0) return undefined;
  return async () => {
    await loadStackSecrets(checker);
    for (const { result, edits, redactor } of reset) {
      const paths = edits.map((edit) => redactor.path(edit));
      sayOnce("warn", upgradeResets(result, paths));
    }
  };
}
