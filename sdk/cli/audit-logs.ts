import { accessSync, constants, createReadStream, statSync } from "node:fs";
import type { LogSummary } from "../audit/read-log";
import type { Examined, ReportedObject } from "../check/target";
import { placedError, unreadable } from "../input/text";
import { escapeText } from "../report/escape";
import type { Problem } from "../validation/problems";
import type { Terminal } from "./terminal";

/** Refuses files that cannot be read, before the check begins. The result reads them, and adds the users. */
export function openAuditLogs(
  files: string[],
  terminal: Terminal,
): (examined: Examined[]) => Promise<ReportedObject[]> {
  if (files.length === 0) return async (examined) => examined.map(({ reported }) => reported);
  const problems = files.filter((file) => file !== "-").flatMap(problemsOf);
  if (problems.length > 0) throw placedError("--audit-log", problems);
  const checkedAt = Date.now();
  return (examined) => withUsers(examined, [...new Set(files)], checkedAt, terminal);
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

async function withUsers(
  examined: Examined[],
  files: string[],
  checkedAt: number,
  terminal: Terminal,
): Promise<ReportedObject[]> {
  /* eslint-disable @typescript-eslint/no-require-imports -- import() would start Node's slower ES module loader. */
  const { Attribution } = require("../audit/attribution") as typeof import("../audit/attribution");
  const { readLog } = require("../audit/read-log") as typeof import("../audit/read-log");
  /* eslint-enable @typescript-eslint/no-require-imports */
  const warn = (text: string) => terminal.tell(`warning: ${escapeText(text)}\n`);

  const attribution = await Attribution.of(examined, checkedAt);
  for (const file of files) {
    const name = file === "-" ? "stdin" : file;
    terminal.progress(`Reading ${escapeText(name)}...`);
    const stream = file === "-" ? terminal.input() : createReadStream(file);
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
    warn(`The audit log, from ${from} to ${to}, names nobody for ${unknown} of ${counted(changes.length, "change")}.`);
  return objects;
}

function faultsOf({ events, skipped, failure }: LogSummary): string[] {
  return [
    failure && `could not be read to its end: ${failure}.`,
    skipped > 0 && `skipped ${counted(skipped, "line")} (broken, too long or no audit event).`,
    events === 0 &&
      "there is no audit event in it. Give the API server's log, or an export from EKS, GKE or AKS as JSON.",
  ].filter((fault) => typeof fault === "string");
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
