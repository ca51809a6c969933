import { lstatSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { examinedTarget, type CheckedTarget, type Examined } from "../check/target";
import { codeOf } from "../cluster/errors";
import { escapeText } from "../report/escape";
import type { Report } from "../report/report";
import { CommandError, failWithAll } from "../validation/problems";
import { choice } from "./flags";
import type { Terminal } from "./terminal";

/* eslint-disable @typescript-eslint/no-require-imports -- A command loads only the formats that it writes. */
const prometheus = () => require("../report/prometheus") as typeof import("../report/prometheus");
const fix = () => require("../report/fix/format") as typeof import("../report/fix/format");
export const FORMATS = {
  text: (): Formatter => (require("../report/text") as typeof import("../report/text")).formatText,
  json: () => (require("../report/json") as typeof import("../report/json")).formatJson,
  markdown: () => (require("../report/markdown") as typeof import("../report/markdown")).formatMarkdown,
  fix: () => fix().formatFix,
  junit: () => (require("../report/junit") as typeof import("../report/junit")).formatJunit,
  sarif: () => (require("../report/sarif") as typeof import("../report/sarif")).formatSarif,
  prometheus: () => prometheus().formatPrometheus,
} satisfies Record<string, () => Formatter>;
/* eslint-enable @typescript-eslint/no-require-imports */

type Formatter = (report: Report, color: boolean) => string;
export type Format = keyof typeof FORMATS;

/** One `-o FORMAT[=FILE]`. Without a file it goes to stdout. */
export interface ReportOutput<Name = Format> {
  format: Name;
  file?: string;
}

/** Stdout has text unless another format is sent there. */
export function parseOutputs(values: string[]): ReportOutput[] {
  return parseOutputsAmong(values, Object.keys(FORMATS) as Format[]);
}

export function parseOutputsAmong<Name extends string>(
  values: string[],
  formats: Name[],
): ReportOutput<Name | "text">[] {
  const outputs = values.map((value): ReportOutput<Name> => {
    const [name = "", file] = value.split(/=(.*)/s);
    if (file === "") throw new CommandError(`--output ${value} needs a file after the =.`);
    return { format: choice("output", name, formats), file };
  });
  if (new Set(outputs.map(({ file }) => file)).size < outputs.length) {
    throw new CommandError("Two formats cannot go to one place. Give each a file of its own: -o json=drift.json.");
  }
  return outputs.some(({ file }) => file === undefined) ? outputs : [{ format: "text" }, ...outputs];
}

/** The checked objects, with what these outputs need of them. Edits are worked out only for the format that shows them. */
export function examinedFor(outputs: ReportOutput[], checked: readonly CheckedTarget[]): Examined[] {
  if (!outputs.some(({ format }) => format === "fix")) return checked.map(examinedTarget);
  return checked.map((each) => {
    const examined = examinedTarget(each);
    return { ...examined, reported: { ...examined.reported, fix: fix().fixOf(each) } };
  });
}

/** One file that cannot be written does not cost the others. */
export function writeReports(report: Report, outputs: ReportOutput[], terminal: Terminal, color: boolean): void {
  const failures = outputs.flatMap(
    (output) =>
      writeOutput(FORMATS[output.format]()(report, color && output.file === undefined), output, terminal) ?? [],
  );
  failWithAll(failures.map((failure) => new CommandError(failure)));
}

/** Says in the metrics that the check failed. A collector would otherwise go on serving the last good run. */
export function writeFailure(source: Report["source"], outputs: ReportOutput[], terminal: Terminal): void {
  for (const output of outputs.filter(({ format }) => format === "prometheus")) {
    const failure = writeOutput(prometheus().formatRunMetrics(source, new Date(), false), output, terminal);
    // An error of its own would take the place of the run's.
    if (failure !== undefined) terminal.tell(`error: ${failure}\n`);
  }
}

/** @returns why it could not be written */
function writeOutput(text: string, { format, file }: ReportOutput, terminal: Terminal): string | undefined {
  if (file === undefined) return void terminal.print(text);
  try {
    if (format === "prometheus") replaceFile(file, text);
    else writeFileSync(file, text);
    return undefined;
  } catch (error) {
    return `Cannot write ${escapeText(file)}: ${codeOf(error)}.`;
  }
}

/** A collector may read its file at any moment. A rename would destroy a link or a device, though. */
export function replaceFile(file: string, text: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) return writeFileSync(file, text);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
