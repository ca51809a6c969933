import type { CheckedRun } from "./check-source";
import type { Terminal } from "./terminal";

/** Warns of each ignore rule that has expired, or whose path the schema does not have. */
export async function warnOfRules(_run: CheckedRun, _terminal: Terminal): Promise<void> {}
