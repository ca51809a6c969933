import { expiryWarning, pathWarning, type KnownKind } from "../config/rule-warnings";
import { escapeText } from "../report/escape";
import { sayOnce } from "./log";
import { guardRun } from "./run";

export function warnOfExpiredRules(): void {
  const run = guardRun();
  if (run.mode() !== "off") warnOf(run.settings().ignore?.map((rule) => expiryWarning(rule, run.now)));
}

/** The guard meets one kind at a time, so it cannot speak of a rule that is for several. */
export function warnOfRulePaths(kind: KnownKind): void {
  const rules = guardRun()
    .settings()
    .ignore?.filter((rule) => rule.kind !== undefined && !rule.kind.includes("*"));
  warnOf(rules?.map((rule) => pathWarning(rule, [kind], { isPartial: true })));
}

function warnOf(warnings: (string | undefined)[] = []): void {
  for (const warning of warnings) if (warning !== undefined) sayOnce("warn", escapeText(warning));
}
