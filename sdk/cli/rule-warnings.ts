import { today } from "../check/judge-input";
import type { KnownKind } from "../config/rule-warnings";
import { escapeText } from "../report/escape";
import type { CheckedRun } from "./check-source";
import type { Terminal } from "./terminal";

/** Warns of each ignore rule that has expired, whose kind is misspelt, or whose path the schema does not have. */
export async function warnOfRules(run: CheckedRun, terminal: Terminal): Promise<void> {
  const { ignore = [] } = run.options.policy;
  if (ignore.length === 0) return;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- A run with no rules does not load their checks.
  const warnings = require("../config/rule-warnings") as typeof import("../config/rule-warnings");
  const [kinds, now] = [kindsOf(run), today()];
  for (const rule of ignore) {
    const warning =
      warnings.expiryWarning(rule, now) ?? warnings.kindWarning(rule, kinds) ?? warnings.pathWarning(rule, kinds);
    if (warning !== undefined) terminal.tell(`warning: ${escapeText(warning)}\n`);
  }
}

/** Each schema that the check has read, once. */
function kindsOf({ found }: CheckedRun): KnownKind[] {
  const kinds = found.checked.flatMap(({ declared: { apiVersion, kind }, schema }) =>
    schema ? { apiVersion, kind, schema } : [],
  );
  return [...new Map(kinds.map((it) => [it.schema.isKnown ? it.schema : `${it.apiVersion} ${it.kind}`, it])).values()];
}
