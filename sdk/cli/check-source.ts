import { checkAll, type CheckAllOptions, type CheckedSource } from "../check/check-all";
import type { ReportedObject, Source } from "../check/target";
import { readSettings } from "../config/settings";
import { escapeLines, escapeText } from "../report/escape";
import { loadSource } from "../sources/load";
import type { SourceOptions, SourceStreams } from "../sources/options";
import { CommandError } from "../validation/problems";
import type { Arguments } from "./flags";
import { warnOfRules } from "./rule-warnings";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

const PROGRESS_STEPS = 50;
const ERRORS_TOLD = 20;

/** Names the source in a report's title and in metrics. */
export function describeSource(args: Arguments<SourceFlag>): string {
  return args.get("stack") ?? args.get("state") ?? [...args.all("filename"), ...args.list("release")].join(",");
}

/** For a command that takes no names. */
export function refusePositionals(args: Arguments<SourceFlag>): void {
  const [extra] = args.positionals;
  if (extra === undefined) return;
  // The shell has put the names of files in place of a `*`.
  const fix = args.has("release")
    ? "Put --release before each name, and a * in quotes"
    : "Put -f before each file, or --stack before a stack";
  throw new CommandError(`Unexpected argument "${extra}". ${fix}.`);
}

/** Whichever of `--stack`, `--state`, `--release` and `-f` was given. */
function sourceOptions(args: Arguments<SourceFlag>): SourceOptions {
  const [stack, file, provider] = [args.get("stack"), args.get("state"), args.get("provider")];
  const fromStack = stack !== undefined || file !== undefined;
  const given = [fromStack && "a stack", args.has("release") && "Helm releases", args.has("filename") && "manifests"];
  const sources = given.filter(Boolean).join(" and ").replace(/^a/, "A");
  if (given.filter(Boolean).length !== 1) {
    const lead = sources ? `${sources} cannot be checked in one run` : "Nothing to check";
    throw new CommandError(`${lead}. Give --stack NAME, --state FILE, --release NAME or -f FILE.`);
  }
  const [names, allNamespaces] = [args.list("release"), args.has("all-namespaces")];
  if (allNamespaces && !args.has("release")) throw new CommandError("--all-namespaces applies only to --release.");
  if (allNamespaces && args.has("namespace")) throw new CommandError("Give --all-namespaces or --namespace, not both.");
  if (args.has("release") && names.length === 0) throw new CommandError("--release needs a value: NAME.");
  const cluster = {
    kubeconfig: args.get("kubeconfig"),
    context: args.get("context"),
    namespace: args.get("namespace"),
  };
  if (file !== undefined) return { kind: "state", file, provider, ...cluster };
  if (stack !== undefined) return { kind: "stack", stack, provider, ...cluster };
  if (provider !== undefined) throw new CommandError("--provider applies only to a stack.");
  if (names.length > 0) return { kind: "releases", names, allNamespaces, ...cluster };
  return { kind: "manifests", paths: args.all("filename"), recursive: args.has("recursive"), ...cluster };
}

/** The settings and the sources that the flags name, and their check. */
export interface CheckedRun {
  source: Source;
  options: CheckAllOptions;
  found: CheckedSource;
}

export async function checkSource(args: Arguments<SourceFlag>, terminal: Terminal): Promise<CheckedRun> {
  const policy = readSettings({ file: args.get("config"), directory: "." });
  const wanted = sourceOptions(args);
  terminal.progress(`Reading the ${wanted.kind === "state" ? "stack" : wanted.kind}...`);
  const streams: SourceStreams = {
    warn: (message) => terminal.tell(`warning: ${escapeLines(message)}\n`),
    input: () => terminal.input(),
  };
  const source = await loadSource(wanted, streams, policy);
  const options = { policy, deployers: args.has("deployer") ? args.list("deployer") : undefined };
  const onProgress = (done: number, total: number): void => {
    if (done % Math.ceil(total / PROGRESS_STEPS) === 0) terminal.progress(`Checked ${done} of ${total} objects...`);
  };
  const run = { source, options, found: await checkAll(source, { ...options, onProgress }) };
  await warnOfRules(run, terminal);
  return run;
}

/** When the report goes to a file or a program, the log must still say why the run failed. */
export function tellErrors(objects: ReportedObject[], terminal: Terminal): void {
  const errors = [...new Set(objects.flatMap(({ error }) => error ?? []))];
  for (const error of errors.slice(0, ERRORS_TOLD)) terminal.tell(`error: ${escapeText(error)}\n`);
  if (errors.length > ERRORS_TOLD) terminal.tell(`error: and ${errors.length - ERRORS_TOLD} more, in the report.\n`);
}
