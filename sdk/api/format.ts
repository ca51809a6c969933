import { formatText } from "../report/text";
import type { ReportObject } from "./results";

export interface FormatOptions {
  /** Also list each difference that is not drift, with its reason. */
  explain?: boolean;
  /** Use a terminal's colors. */
  color?: boolean;
}

/** The text that `plumbline diff` prints for these objects. Values are escaped, so it is safe to print. */
export function formatReport(report: { objects: readonly ReportObject[] }, options: FormatOptions = {}): string {
  return formatText({ objects: [...report.objects], explain: options.explain ?? false }, options.color);
}
