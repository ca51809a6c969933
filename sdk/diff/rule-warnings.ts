import type { Checked } from "../check/checker";
import { today } from "../check/judge-input";
import type { KnownKind } from "../config/rule-warnings";
import type { DriftPolicy } from "../drift/settings";
import type { SourceStreams } from "../sources/options";
import { warnInOneLine } from "./streams";

type WithSchema = Pick<Checked, "declared" | "schema">;

/** Warns of each ignore rule that has expired, whose kind is misspelt, or whose path the schema does not have. */
export function warnOfRules(
  { ignore = [] }: DriftPolicy,
  checked: readonly WithSchema[],
  streams: SourceStreams,
): void {
  if (ignore.length === 0) return;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- A run with no rules does not load their checks.
  const warnings = require("../config/rule-warnings") as typeof import("../config/rule-warnings");
  const [kinds, now] = [kindsOf(checked), today()];
  for (const rule of ignore) {
    const warning =
      warnings.expiryWarning(rule, now) ?? warnings.kindWarning(rule, kinds) ?? warnings.pathWarning(rule, kinds);
    if (warning !== undefined) warnInOneLine(streams, warning);
  }
}

/** Each schema that the check has read, once. */
function kindsOf(checked: readonly WithSchema[]): KnownKind[] {
  const kinds = checked.flatMap(({ declared: { apiVersion, kind }, schema }) =>
    schema ? { apiVersion, kind, schema } : [],
  );
  return [...new Map(kinds.map((it) => [it.schema.isKnown ? it.schema : `${it.apiVersion} ${it.kind}`, it])).values()];
}
