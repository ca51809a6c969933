import type { Finding } from "../drift/result";
import { describeAuthorship } from "./authorship";
import { escapeText } from "./escape";

const VALUE_WIDTH = 120;
/** Characters that are kept before the first difference between two long values. */
const LEAD_IN = 20;

/** A finding's two values as JSON, escaped. Long ones are cut to the part where they begin to differ. */
export function describeValues({ declared, live }: Finding): { declared?: string; live?: string } {
  const [before, after] = [declared, live].map((value) => (value === undefined ? undefined : JSON.stringify(value)));
  const shared = before === undefined || after === undefined || before === after ? 0 : sharedLength(before, after);
  const start = shared < VALUE_WIDTH - LEAD_IN ? 0 : shared - LEAD_IN;
  return { declared: before && excerpt(before, start), live: after && excerpt(after, start) };
}

/** One line, safe to print: `spec.replicas: changed from 2 to 5 by kubectl-edit at 2025-01-02T03:04:05Z`. */
export function describeFinding(finding: Finding): string {
  const note = finding.note === undefined ? "" : `(${escapeText(finding.note)})`;
  return [`${escapeText(finding.path)}:`, describeChange(finding), describeAuthorship(finding), note]
    .filter((part) => part !== "")
    .join(" ");
}

/** One line for a change to the declaration that has not reached the cluster. */
export function describePending(finding: Finding): string {
  const { declared = "nothing", live = "nothing" } = describeValues(finding);
  return `not deployed: ${escapeText(finding.path)}: declared ${declared}, live ${live}`;
}

function describeChange(finding: Finding): string {
  const { declared, live } = describeValues(finding);
  switch (finding.change) {
    case "added":
      return live === undefined ? "added" : `added ${live}`;
    case "removed":
      return declared === undefined ? "removed" : `removed ${declared}`;
    case "changed":
    case "reordered":
      return `${finding.change} from ${declared ?? "nothing"} to ${live ?? "nothing"}`;
  }
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function excerpt(text: string, start: number): string {
  if (text.length <= VALUE_WIDTH) return escapeText(text);
  const end = start + VALUE_WIDTH;
  return escapeText(`${start > 0 ? "..." : ""}${text.slice(start, end)}${end < text.length ? "..." : ""}`);
}
