import type { Hideable } from "../check/acceptance";
import type { RuleChanges } from "../config/rule-changes";
import { blockRule } from "../config/rule-text";
import type { IgnoreRule } from "../drift/settings";
import { describeRef } from "../kube/object";
import { escapeText } from "../report/escape";
import { plural, spansClusters } from "../report/report";
import { objectLines } from "../report/text";

// What `accept` prints.

export function describe({ entry, printed }: Hideable): string {
  return `${printed && `${printed} of `}${describeRef(entry.reported)}`;
}

export function formatAccepted(open: Hideable[], color: boolean): string {
  const entries = [...new Set(open.map(({ entry }) => entry))];
  const style = { color, explain: false, showServer: spansClusters(entries.map(({ reported }) => reported)) };
  const paths = new Set(open.map(({ path }) => path));
  const blocks = entries.map(({ reported, edits }) => {
    const drift = edits.filter(({ path }) => paths.has(path)).map(({ finding }) => finding);
    return `${objectLines({ ...reported, drift, pending: [], notices: [] }, style).join("\n")}\n\n`;
  });
  return blocks.join("");
}

/** Findings that need no rule of their own. */
export function formatHidden(findings: Hideable[]): string {
  return asLines(findings.map((it) => `${describe(it)} is hidden already (${it.hiddenBy}).`));
}

export function formatChanges(
  { added, renewed }: RuleChanges,
  existing: readonly IgnoreRule[],
  file: string,
  isDryRun: boolean,
): string {
  const heading = (count: number, verb: string): string[] =>
    count === 0 ? [] : [`${plural(count, "rule")} ${isDryRun ? "would be " : ""}${verb} ${file}:`];
  const renewals = [...renewed].flatMap(([index, terms]) => {
    const old = existing[index];
    const was = old?.until === undefined ? "it had no end" : `it was until ${old.until}`;
    const note = old?.until === terms.until ? [] : [`    # ${terms.until === undefined ? "no end now; " : ""}${was}`];
    return [...blockRule({ ...old, ...terms }, "  - "), ...note];
  });
  return asLines([
    ...heading(added.length, "added to"),
    ...added.flatMap((rule) => blockRule(rule, "  - ")),
    ...heading(renewed.size, "renewed in"),
    ...renewals,
  ]);
}

function asLines(lines: string[]): string {
  return lines.map((line) => `${escapeText(line)}\n`).join("");
}
