import { examinedTarget } from "../../check/target";
import type { Status } from "../../drift/result";
import { sortObjects, type Report } from "../../report/report";
import { openAuditLogs } from "../audit-logs";
import { checkSource, describeSource, refusePositionals, tellErrors } from "../check-source";
import { EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import { parseOutputs, writeFailure, writeReports } from "../outputs";
import type { Terminal } from "../terminal";
import { undeclaredObjects } from "../undeclared";
import type { DiffFlag } from "../usage";
import { packageVersion } from "../version";

const ALWAYS_FAILING: Status[] = ["drifted", "missing", "undeclared", "error"];

export async function diff(args: Arguments<DiffFlag>, terminal: Terminal): Promise<number> {
  const outputs = parseOutputs(args.all("output"));
  const alsoFailing = args
    .list("fail-on")
    .map((it) => choice<Status>("fail-on", it, ["pending", "unchecked", ...ALWAYS_FAILING]));
  const failing = new Set<Status>([...ALWAYS_FAILING, ...alsoFailing]);
  const source = describeSource(args);

  const objects = await checkedObjects(args, terminal).catch((error: unknown) => {
    writeFailure(source, outputs, terminal);
    throw error;
  });

  const run = { source, version: packageVersion(), time: new Date(), seconds: process.uptime() };
  const report: Report = { objects, failing, explain: args.has("explain"), undeclared: args.has("undeclared"), ...run };
  writeReports(report, outputs, terminal, terminal.color && !args.has("no-color"));
  if (!outputs.some(({ format, file }) => format === "text" && file === undefined)) tellErrors(objects, terminal);

  if (objects.some(({ status }) => status === "error")) return EXIT.error;
  return objects.some(({ status }) => failing.has(status)) ? EXIT.drift : EXIT.ok;
}

async function checkedObjects(args: Arguments<DiffFlag>, terminal: Terminal): Promise<Report["objects"]> {
  refusePositionals(args);
  const withUsers = openAuditLogs(args.all("audit-log"), terminal);
  const run = await checkSource(args, terminal);
  const { source, found } = run;
  for (const server of found.unrecognizedServers) {
    terminal.tell(`warning: No object on ${server} has the UID that the stack stored. Is it the right cluster?\n`);
  }
  const undeclared = args.has("undeclared") ? await undeclaredObjects(args, run, terminal) : [];
  const listed = undeclared.filter(({ reported }) => reported.status !== "clean" || args.has("explain"));
  return sortObjects([...source.decided, ...(await withUsers([...found.checked.map(examinedTarget), ...listed]))]);
}
