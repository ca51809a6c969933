import { lstatSync, renameSync, writeFileSync } from "node:fs";
import { codeOf } from "../cluster/errors";
import { formatJson } from "../report/json";
import { formatJunit } from "../report/junit";
import { formatMarkdown } from "../report/markdown";
import { formatPrometheus } from "../report/prometheus";
import type { Report } from "../report/report";
import { formatSarif } from "../report/sarif";
import { formatText } from "../report/text";
import { CommandError } from "../validation/problems";
import { choice } from "./flags";
import type { Terminal } from "./terminal";

const FORMATS = {
  text: formatText,
  json: formatJson,
  markdown: formatMarkdown,
  junit: formatJunit,
  sarif: formatSarif,
  prometheus: formatPrometheus,
} satisfies Record<string, (report: Report, color: boolean) => string>;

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

export function writeReport(report: Report, output: ReportOutput, terminal: Terminal, color: boolean): void {
  writeOutput(FORMATS[output.format](report, color && output.file === undefined), output, terminal);
}

export function writeOutput(text: string, { format, file }: ReportOutput, terminal: Terminal): void {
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
