import type { Report } from "../../report/report";
import { conclusionOf } from "../../diff/conclusion";
import { runCheck } from "../../diff/run-check";
import { describeSource, requestOf, streamsOf, tellErrors, hasColor } from "../check-source";
import { EXIT } from "../exit";
import type { Arguments } from "../flags";
import { examinedFor, parseOutputs, writeFailure, writeReports } from "../outputs";
import type { Terminal } from "../terminal";
import type { DiffFlag } from "../usage";
import { packageVersion } from "../version";

export async function diff(args: Arguments<DiffFlag>, terminal: Terminal): Promise<number> {
  const outputs = parseOutputs(args.all("output"));
  const source = describeSource(args);
  const examine = async () => {
    const request = requestOf(args);
    return { ...request, ...(await runCheck(request, streamsOf(terminal), (all) => examinedFor(outputs, all))) };
  };
  const { objects, hasGaps, failing, explain, undeclared } = await examine().catch((error: unknown) => {
    writeFailure(source, outputs, terminal);
    throw error;
  });

  const run = { source, version: packageVersion(), time: new Date(), seconds: process.uptime() };
  const report: Report = { objects, failing, explain, undeclared, ...run };
  writeReports(report, outputs, terminal, hasColor(args, terminal));
  if (!outputs.some(({ format, file }) => format === "text" && file === undefined)) tellErrors(objects, terminal);
  return EXIT[conclusionOf({ objects, hasGaps }, failing)];
}
