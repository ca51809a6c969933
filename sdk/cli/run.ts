import { escapeLines } from "../report/escape";
import { CommandError, isExpected } from "../validation/problems";
import { didYouMean } from "../validation/spelling";
import { EXIT } from "./exit";
import { Arguments, type Flags } from "./flags";
import type { Terminal } from "./terminal";
import * as usage from "./usage";
import { packageVersion } from "./version";

type Command = (argv: string[], terminal: Terminal) => Promise<number>;
type Action<Name extends string> = (args: Arguments<Name>, terminal: Terminal) => Promise<number>;

/** A command's code is loaded only when it runs, which keeps start-up short. */
function command<Name extends string>(
  flags: Flags<Name | usage.CommonFlag>,
  help: string,
  load: () => Action<Name | usage.CommonFlag>,
): Command {
  return async (argv, terminal) => {
    const args = new Arguments(argv, flags);
    if (args.has("help")) return show(help, terminal);
    enter(args.get("cwd"));
    return load()(args, terminal);
  };
}

/* eslint-disable @typescript-eslint/no-require-imports -- import() would start Node's slower ES module loader. */
const COMMANDS: Record<string, Command> = {
  diff: command(usage.DIFF_FLAGS, usage.DIFF_HELP, () => {
    return (require("./commands/diff") as typeof import("./commands/diff")).diff;
  }),
  watch: command(usage.WATCH_FLAGS, usage.WATCH_HELP, () => {
    return (require("./commands/watch") as typeof import("./commands/watch")).watch;
  }),
  repair: command(usage.REPAIR_FLAGS, usage.REPAIR_HELP, () => {
    return (require("./commands/repair") as typeof import("./commands/repair")).repair;
  }),
  accept: command(usage.ACCEPT_FLAGS, usage.ACCEPT_HELP, () => {
    return (require("./commands/accept") as typeof import("./commands/accept")).accept;
  }),
  export: command(usage.EXPORT_FLAGS, usage.EXPORT_HELP, () => {
    return (require("./commands/export") as typeof import("./commands/export")).exportObjects;
  }),
};
/* eslint-enable @typescript-eslint/no-require-imports */

/** Runs a command line, and resolves to its exit code. */
export async function run(argv: string[], terminal: Terminal): Promise<number> {
  try {
    return await dispatch(argv, terminal);
  } catch (error) {
    reportFailure(error, terminal);
    return EXIT.error;
  }
}

export function reportFailure(error: unknown, terminal: Terminal): void {
  const text = isExpected(error)
    ? error.message
    : `unexpected failure: ${error instanceof Error ? error.stack : String(error)}`;
  terminal.tell(`error: ${escapeLines(text)}\n`);
}

async function dispatch(argv: string[], terminal: Terminal): Promise<number> {
  const at = commandIndex(argv);
  const name = argv[at];
  const rest = argv.toSpliced(at, 1);
  if (name === "version" || argv.includes("--version")) return show(`${packageVersion()}\n`, terminal);
  if (name === "help") return dispatch([...rest, "--help"], terminal);
  if (name === undefined) {
    if (argv.includes("--help") || argv.includes("-h")) return show(usage.MAIN_HELP, terminal);
    terminal.tell(usage.MAIN_HELP);
    return EXIT.error;
  }
  const found = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!found) throw new CommandError(`Unknown command "${name}". ${didYouMean(name, Object.keys(COMMANDS))}`);
  return found(rest, terminal);
}

/** As with kubectl, flags may come first: `plumbline -n shop diff`. */
function commandIndex(argv: string[]): number {
  const flags: Flags = { ...usage.WATCH_FLAGS, ...usage.REPAIR_FLAGS, ...usage.ACCEPT_FLAGS, ...usage.EXPORT_FLAGS };
  const takingValues = Object.entries(flags).filter(([, { value, bare }]) => value && !bare);
  const spellings = takingValues.flatMap(([name, { short }]) => (short ? [`--${name}`, `-${short}`] : `--${name}`));
  return argv.findIndex((word, index) => !word.startsWith("-") && !spellings.includes(argv[index - 1] ?? ""));
}

function enter(directory: string | undefined): void {
  try {
    if (directory !== undefined) process.chdir(directory);
  } catch {
    throw new CommandError(`--cwd: ${directory} is not a directory that can be entered.`);
  }
}

function show(text: string, terminal: Terminal): number {
  terminal.print(text);
  return EXIT.ok;
}
