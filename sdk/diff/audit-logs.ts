import { accessSync, constants, createReadStream, statSync } from "node:fs";
import type { LogSummary } from "../audit/read-log";
import type { Examined, ReportedObject } from "../check/target";
import { placedError, unreadable } from "../input/text";
import { plural } from "../report/report";
import { pathIn } from "../sources/options";
import { wordsFor } from "../sources/words";
import type { Problem } from "../validation/problems";
import type { CheckRequest } from "./request";
import { warnInOneLine, type RunStreams } from "./streams";

type LogRequest = Pick<CheckRequest, "auditLogs" | "sources">;

/** Called before the check begins, so that a misspelt name does not cost a whole run. */
export function refuseUnreadableLogs({ auditLogs, sources }: LogRequest): void {
  const problems = auditLogs.flatMap((file) => (file === "-" ? [] : problemsOf(pathIn(sources, file))));
  if (problems.length > 0) throw placedError(wordsFor(sources).auditLog, problems);
}

/** It is not opened yet, since it may be a pipe. */
function problemsOf(file: string): Problem[] {
  try {
    accessSync(file, constants.R_OK);
    return statSync(file).isDirectory() ? [{ path: file, message: "is a directory. Give each of its files." }] : [];
  } catch (error) {
    return unreadable(file, error).problems.map(({ message }) => ({ path: file, message }));
  }
}

/**
 * The objects, each finding with the user whom the logs name for it.
 * @param checkedAt when the reading of the objects began
 */
export async function withUsers(
  examined: Examined[],
  { auditLogs, sources }: LogRequest,
  streams: RunStreams,
  checkedAt: number,
): Promise<ReportedObject[]> {
  if (auditLogs.length === 0) return examined.map(({ reported }) => reported);
  /* eslint-disable @typescript-eslint/no-require-imports -- import() would start Node's slower ES module loader. */
  const { Attribution } = require("../audit/attribution") as typeof import("../audit/attribution");
  const { readLog } = require("../audit/read-log") as typeof import("../audit/read-log");
  /* eslint-enable @typescript-eslint/no-require-imports */
  const warn = (text: string) => warnInOneLine(streams, text);

  const attribution = await Attribution.of(examined, checkedAt);
  for (const file of new Set(auditLogs)) {
    const name = file === "-" ? "stdin" : file;
    streams.progress?.(`Reading ${name}...`);
    const stream = file === "-" ? streams.input() : createReadStream(pathIn(sources, file), { signal: streams.signal });
    for (const fault of faultsOf(await readLog(stream, (event) => attribution.see(event)))) warn(`${name}: ${fault}`);
  }
  for (const server of attribution.otherServers())
    warn(`The audit log has other objects under the names of those on ${server}. Is it that cluster's log?`);

  const objects = attribution.objects();
  const changes = objects.flatMap((it) => [
    ...it.drift,
    ...(["missing", "undeclared"].includes(it.status) ? [it] : []),
  ]);
  const unknown = changes.filter(({ user, candidates }) => user === undefined && candidates === undefined).length;
  const [from, to] = [attribution.span.from, attribution.span.to].map((time) => new Date(time).toJSON());
  if (unknown > 0 && from)
    warn(`The audit log, from ${from} to ${to}, names nobody for ${unknown} of ${plural(changes.length, "change")}.`);
  return objects;
}

function faultsOf({ events, skipped, failure }: LogSummary): string[] {
  return [
    failure && `could not be read to its end: ${failure}.`,
    skipped > 0 && `skipped ${plural(skipped, "line")} (broken, too long or no audit event).`,
    events === 0 &&
      "there is no audit event in it. Give the API server's log, or an export from EKS, GKE or AKS as JSON.",
  ].filter((fault) => typeof fault === "string");
}
