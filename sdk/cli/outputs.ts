import { lstatSync, renameSync, writeFileSync } from "node:fs";
import { codeOf } from "../cluster/errors";
import type { Report } from "../report/report";
import { CommandError } from "../validation/problems";
import { choice } from "./flags";
import type { Terminal } from "./terminal";

/* eslint-disable @typescript-eslint/no-require-imports -- A command loads only the formats that it writes. */
const prometheus = () => require("../report/prometheus") as typeof import("../report/prometheus");
const FORMATS = {
  text: () => (require("../report/text") as typeof import("../report/text")).formatText,
  json: () => (require("../report/json") as typeof import("../report/json")).formatJson,
  markdown: () => (require("../report/markdown") as typeof import("../report/markdown")).formatMarkdown,
  junit: () => (require("../report/junit") as typeof import("../report/junit")).formatJunit,
  sarif: () => (require("../report/sarif") as typeof import("../report/sarif")).formatSarif,
  prometheus: () => prometheus().formatPrometheus,
} satisfies Record<string, () => (report: Report, color: boolean) => string>;
/* eslint-enable @typescript-eslint/no-require-imports */

type Format = keyof typeof FORMATS;

/** One `-o FORMAT[=FILE]`. Without a file it goes to stdout. */
export interface ReportOutput {
  format: Format;
  file?: string;
}

/** Stdout has text unless another format is sent there. */
export function parseOutputs(values: string[]): ReportOutput[] {
  const outputs = values.map((value): ReportOutput => {
    const [name = "", file] = value.split(/=(.*)/s);
    if (file === "") throw new CommandError(`--output ${value} needs a file after the =.`);
    return { format: choice("output", name, Object.keys(FORMATS) as Format[]), file };
  });
  if (new Set(outputs.map(({ file }) => file)).size < outputs.length) {
    throw new CommandError("Two formats cannot go to one place. Give each a file of its own: -o json=drift.json.");
  }
  return outputs.some(({ file }) => file === undefined) ? outputs : [{ format: "text" }, ...outputs];
}

export function writeReports(report: Report, outputs: ReportOutput[], terminal: Terminal, color: boolean): void {
  for (const output of outputs)
    writeOutput(FORMATS[output.format]()(report, color && output.file === undefined), output, terminal);
}

/** Says in the metrics that the check failed. A collector would otherwise go on serving the last good run. */
export function writeFailure(source: Report["source"], outputs: ReportOutput[], terminal: Terminal): void {
  for (const output of outputs.filter(({ format }) => format === "prometheus")) {
    writeOutput(prometheus().formatRunMetrics(source, new Date(), false), output, terminal);
  }
}

function writeOutput(text: string, { format, file }: ReportOutput, terminal: Terminal): void {
  if (file === undefined) return terminal.print(text);
  try {
    // A collector may read its file at any moment. A rename would destroy a link or a device, though.
    const atomic = format === "prometheus" && (lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? true);
    const draft = atomic ? `${file}.${process.pid}.tmp` : file;
    writeFileSync(draft, text);
    if (atomic) renameSync(draft, file);
  } catch (error) {
    throw new CommandError(`Cannot write ${file}: ${codeOf(error)}.`);
  }
}
