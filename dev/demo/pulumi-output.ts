import { isToolchainNoise } from "../sandbox";

/** Without a terminal, Pulumi prints a line for each change of state. */
const PROGRESS = /^@ |ing(?: \w+)? \(\d+s\)/;
const STACK_ROW = /^ \S* +pulumi:pulumi:Stack(?: [^(]|: \(same\))/;
const LONG_IDENTIFIER = /^ +\[(?:urn|provider)=/;

/** What is left of the diagnostics where the toolchain's noise was all of them. */
const EMPTY_STACK_DIAGNOSTICS = /^ {2}pulumi:pulumi:Stack \(.*\):\n\n/m;
const EMPTY_DIAGNOSTICS = /^Diagnostics:\n(?=Resources:)/m;

/** Pulumi's output, cut down to the outcomes and the warnings. */
export function withoutNoise(text: string): string {
  const isNoise = (line: string) =>
    isToolchainNoise(line) || [PROGRESS, STACK_ROW, LONG_IDENTIFIER].some((pattern) => pattern.test(line));
  const lines = text.split("\n").filter((line) => !isNoise(line));
  return lines.join("\n").replace(EMPTY_STACK_DIAGNOSTICS, "").replace(EMPTY_DIAGNOSTICS, "").trimEnd();
}
