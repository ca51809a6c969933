import type { ReportedObject } from "../check/target";
import type { Settings } from "../drift/settings";
import { escapeLines, escapeText } from "../report/escape";
import { checkSources, type CheckedRun } from "../diff/check-sources";
import { conflictsIn, type Conflict } from "../diff/conflicts";
import { ALWAYS_FAILING, CAN_FAIL, type CheckRequest, type SourceRequest } from "../diff/request";
import type { RunStreams } from "../diff/streams";
import type { SourceOptions } from "../sources/options";
import { CommandError, failWithAll } from "../validation/problems";
import { choice, type Arguments } from "./flags";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

// From flags and a terminal to what sdk/diff takes.

type CheckFlag = SourceFlag | "undeclared" | "audit-log" | "explain" | "fail-on";

const ERRORS_TOLD = 20;

const CONFLICTS: Record<Conflict, string> = {
  noSource: "Nothing to check. Give --stack NAME, --state FILE, --release NAME or -f FILE.",
  idleProvider: "--provider applies only to a stack.",
  idleAllNamespaces: "--all-namespaces applies only to --release and --undeclared.",
  bothNamespaces: "Give --all-namespaces or --namespace, not both.",
};

/** What the flags of `diff` ask for. */
export function requestOf(args: Arguments<CheckFlag>): CheckRequest {
  const alsoFailing = args.list("fail-on").map((it) => choice("fail-on", it, CAN_FAIL));
  refusePositionals(args);
  const auditLogs = args.all("audit-log");
  if (auditLogs.includes("-") && [...args.all("state"), ...args.all("filename")].includes("-"))
    throw new CommandError("Only one of --audit-log, --state and -f can read standard input.");
  return {
    ...sourceRequestOf(args, args.has("undeclared")),
    undeclared: args.has("undeclared"),
    explain: args.has("explain"),
    auditLogs,
    failing: new Set([...ALWAYS_FAILING, ...alsoFailing]),
  };
}

export function streamsOf(terminal: Terminal): RunStreams {
  return {
    warn: (message) => terminal.tell(`warning: ${escapeLines(message)}\n`),
    input: () => terminal.input(),
    progress: (text) => terminal.progress(escapeText(text)),
  };
}

export function hasColor(args: Arguments<SourceFlag>, terminal: Terminal): boolean {
  return terminal.color && !args.has("no-color");
}

/** Names the sources in a report's title and in metrics. */
export function describeSource(args: Arguments<SourceFlag>): string {
  return [...args.list("stack"), ...args.all("state"), ...args.all("filename"), ...args.list("release")].join(",");
}

function refusePositionals(args: Arguments<SourceFlag>): void {
  const [extra] = args.positionals;
  if (extra === undefined) return;
  throw new CommandError(`Unexpected argument "${extra}". ${adviceOnArgument(extra, args)}.`);
}

function adviceOnArgument(word: string, args: Arguments<SourceFlag>): string {
  const flag = (["release", "stack"] as const).find((name) => args.has(name));
  if (!flag) return "Put -f before each file, --stack before a stack, or --release before a Helm release";
  // The shell may have put the names of files in place of a `*`.
  const ofNames = `Put --${flag} before each name, and a * in quotes`;
  return word.includes("/") ? `This command checks whole sources, and takes no KIND/NAME. ${ofNames}` : ofNames;
}

function sourceOptions(args: Arguments<SourceFlag>, searchesUndeclared: boolean): SourceOptions {
  const options = {
    stacks: args.list("stack"),
    states: args.all("state"),
    releases: args.list("release"),
    paths: args.all("filename"),
    recursive: args.has("recursive"),
    provider: args.get("provider"),
    allNamespaces: args.has("all-namespaces"),
    kubeconfig: args.get("kubeconfig"),
    context: args.get("context"),
    namespace: args.get("namespace"),
  };
  const { stacks, states, releases, paths } = options;
  const problems = [
    args.has("stack") && stacks.length === 0 && "--stack needs a value: NAME.",
    args.has("release") && releases.length === 0 && "--release needs a value: NAME.",
    states.includes("-") && paths.includes("-") && "Only one of --state and -f can read standard input.",
    ...conflictsIn(options, searchesUndeclared).map((conflict) => describeConflict(conflict, args)),
  ];
  failWithAll(problems.flatMap((problem) => (problem ? new CommandError(problem) : [])));
  return options;
}

function describeConflict(conflict: Conflict, args: Arguments<SourceFlag | "undeclared">): string {
  if (conflict !== "noSource" || !args.has("undeclared")) return CONFLICTS[conflict];
  const scope = args.has("namespace") ? ["-n", args.get("namespace")] : args.has("all-namespaces") ? ["-A"] : [];
  const command = ["plumbline export", ...scope, "--all"].join(" ");
  return `${CONFLICTS.noSource} If you have no source yet and want to see what was made by hand, run: ${command}`;
}

function sourceRequestOf(args: Arguments<SourceFlag>, searchesUndeclared: boolean): SourceRequest {
  const deployers = args.has("deployer") ? args.list("deployer") : undefined;
  return { sources: sourceOptions(args, searchesUndeclared), config: args.get("config"), deployers };
}

/** @param searchesUndeclared the command goes on to look for undeclared objects, so `-A` has a use without releases */
export function checkSource(
  args: Arguments<SourceFlag>,
  terminal: Terminal,
  searchesUndeclared = false,
  policy?: Settings,
): Promise<CheckedRun> {
  return checkSources(sourceRequestOf(args, searchesUndeclared), streamsOf(terminal), policy);
}

/** When the report goes to a file or a program, the log must still say why the run failed. */
export function tellErrors(objects: ReportedObject[], terminal: Terminal): void {
  const errors = [...new Set(objects.flatMap(({ error }) => error ?? []))];
  for (const error of errors.slice(0, ERRORS_TOLD)) terminal.tell(`error: ${escapeText(error)}\n`);
  if (errors.length > ERRORS_TOLD) terminal.tell(`error: and ${errors.length - ERRORS_TOLD} more, in the report.\n`);
}
