import { checkAll, type CheckAllOptions, type CheckedSource } from "../check/check-all";
import type { ReportedObject, Source } from "../check/target";
import { readSettings } from "../config/settings";
import { escapeLines, escapeText } from "../report/escape";
import { loadSource } from "../sources/load";
import type { SourceOptions, SourceStreams } from "../sources/options";
import { CommandError, failWithAll } from "../validation/problems";
import type { Arguments } from "./flags";
import { warnOfRules } from "./rule-warnings";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

const PROGRESS_STEPS = 50;
const ERRORS_TOLD = 20;

/** Names the sources in a report's title and in metrics. */
export function describeSource(args: Arguments<SourceFlag>): string {
  return [...args.list("stack"), ...args.all("state"), ...args.all("filename"), ...args.list("release")].join(",");
}

/** For a command that takes no names. */
export function refusePositionals(args: Arguments<SourceFlag>): void {
  const [extra] = args.positionals;
  if (extra === undefined) return;
  // The shell may have put the names of files in place of a `*`.
  const flag = (["release", "stack"] as const).find((name) => args.has(name));
  const fix = flag
    ? `Put --${flag} before each name, and a * in quotes`
    : "Put -f before each file, or --stack before a stack";
  throw new CommandError(`Unexpected argument "${extra}". ${fix}.`);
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
  const { stacks, states, releases, paths, provider, allNamespaces, namespace } = options;
  const problems = [
    !(["stack", "state", "release", "filename"] as const).some((flag) => args.has(flag)) &&
      "Nothing to check. Give --stack NAME, --state FILE, --release NAME or -f FILE.",
    args.has("stack") && stacks.length === 0 && "--stack needs a value: NAME.",
    args.has("release") && releases.length === 0 && "--release needs a value: NAME.",
    states.includes("-") && paths.includes("-") && "Only one of --state and -f can read standard input.",
    provider !== undefined && !args.has("stack") && !args.has("state") && "--provider applies only to a stack.",
    allNamespaces &&
      !args.has("release") &&
      !searchesUndeclared &&
      "--all-namespaces applies only to --release and --undeclared.",
    // Manifests may still need a namespace for the objects that state none.
    allNamespaces && namespace !== undefined && paths.length === 0 && "Give --all-namespaces or --namespace, not both.",
  ];
  failWithAll(problems.flatMap((problem) => (problem ? new CommandError(problem) : [])));
  return options;
}

/** The settings and the sources that the flags name, and their check. */
export interface CheckedRun {
  source: Source;
  options: CheckAllOptions;
  found: CheckedSource;
}

/** @param searchesUndeclared the command goes on to look for undeclared objects, so `-A` has a use without releases */
export async function checkSource(
  args: Arguments<SourceFlag>,
  terminal: Terminal,
  searchesUndeclared = false,
  policy = readSettings({ file: args.get("config"), directory: "." }),
): Promise<CheckedRun> {
  const wanted = sourceOptions(args, searchesUndeclared);
  terminal.progress("Reading the sources...");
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
