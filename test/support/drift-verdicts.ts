import type { DriftCase } from "./drift-cases";

/** How an answer departs from a case's verdict, `reports`, `ignores` and `hides`. */
export function mistakesIn(each: DriftCase, answer: { verdict: string; findings: string; output: string }): string[] {
  const { verdict, findings, output } = answer;
  return [
    ...(verdict === each.verdict ? [] : [`is ${verdict}`]),
    ...(each.reports ?? []).filter((text) => !findings.includes(text)).map((text) => `does not report ${text}`),
    ...(each.ignores ?? []).filter((text) => findings.includes(text)).map((text) => `reports ${text}`),
    ...(each.hides ?? []).filter((text) => output.includes(text)).map((text) => `shows ${text}`),
  ].map((mistake) => `${each.id} ${mistake}: ${findings}`);
}
