import { describeUnrecognized } from "../../check/check-all";
import type { Examined } from "../../check/target";
import type { Status } from "../../drift/result";
import { escapeText } from "../../report/escape";
import { sortObjects, type Report } from "../../report/report";
import { CommandError } from "../../validation/problems";
import { openAuditLogs } from "../audit-logs";
import { checkSource, describeSource, refusePositionals, tellErrors } from "../check-source";
import { EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import { examinedFor, parseOutputs, writeFailure, writeReports, type ReportOutput } from "../outputs";
import type { Terminal } from "../terminal";
import type { DiffFlag } from "../usage";
import { packageVersion } from "../version";

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is loaded only for its flag.
const undeclared = () => require("../undeclared") as typeof import("../undeclared");

const ALWAYS_FAILING: Status[] = ["drifted", "missing", "undeclared", "error"];

export async function diff(args: Arguments<DiffFlag>, terminal: Terminal): Promise<number> {
  const outputs = parseOutputs(args.all("output"));
  const alsoFailing = args
    .list("fail-on")
    .map((it) => choice<Status>("fail-on", it, ["pending", "unchecked", ...ALWAYS_FAILING]));
  const failing = new Set<Status>([...ALWAYS_FAILING, ...alsoFailing]);
  const source = describeSource(args);

  const { objects, hasGaps } = await examine(args, outputs, terminal).catch((error: unknown) => {
    writeFailure(source, outputs, terminal);
    throw error;
  });

  const run = { source, version: packageVersion(), time: new Date(), seconds: process.uptime() };
  const report: Report = { objects, failing, explain: args.has("explain"), undeclared: args.has("undeclared"), ...run };
  writeReports(report, outputs, terminal, terminal.color && !args.has("no-color"));
  if (!outputs.some(({ format, file }) => format === "text" && file === undefined)) tellErrors(objects, terminal);

  if (objects.some(({ status }) => status === "error")) return EXIT.error;
  const fails = objects.some(({ status }) => failing.has(status)) || (hasGaps && failing.has("unchecked"));
  return fails ? EXIT.drift : EXIT.ok;
}

async function examine(
  args: Arguments<DiffFlag>,
  outputs: ReportOutput[],
  terminal: Terminal,
): Promise<{ objects: Report["objects"]; hasGaps: boolean }> {
  refusePositionals(args);
  if (args.all("audit-log").includes("-") && [...args.all("state"), ...args.all("filename")].includes("-"))
    throw new CommandError("Only one of --audit-log, --state and -f can read standard input.");
  const withUsers = openAuditLogs(args.all("audit-log"), terminal);
  const run = await checkSource(args, terminal, args.has("undeclared"));
  const { source, found } = run;
  for (const stack of found.unrecognized)
    terminal.tell(`warning: ${escapeText(describeUnrecognized(stack))}. Is it the right cluster?\n`);

  const { examined = [], hasGaps = false } = args.has("undeclared")
    ? await undeclared().searchUndeclared(args, run, terminal)
    : {};
  const isListed = ({ reported }: Examined): boolean => reported.status !== "clean" || args.has("explain");
  const objects = await withUsers([...examinedFor(outputs, found.checked), ...examined.filter(isListed)]);
  return { objects: sortObjects([...source.decided, ...objects]), hasGaps };
}
