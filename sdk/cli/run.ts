import { escapeLines } from "../report/escape";
import { CommandError, isExpected } from "../validation/problems";
import { didYouMean } from "../validation/spelling";
import { commandNamed, COMMANDS, splitCommand } from "./command-table";
import { EXIT } from "./exit";
import { Arguments } from "./flags";
import { commandHelp, mainHelp } from "./help";
import type { Terminal } from "./terminal";
import { packageVersion } from "./version";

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
  // The completion scripts call this at each Tab.
  if (argv[0] === "__complete") {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- No other command needs it.
    const { answerTab } = require("./commands/completion") as typeof import("./commands/completion");
    return show(answerTab(argv.slice(1)), terminal);
  }
  const { name, rest } = splitCommand(argv);
  if (name === "version" || argv.includes("--version")) return show(`${packageVersion()}\n`, terminal);
  if (name === "help") return dispatch([...rest, "--help"], terminal);
  if (name === undefined) {
    if (argv.includes("--help") || argv.includes("-h")) return show(mainHelp(), terminal);
    terminal.tell(mainHelp());
    return EXIT.error;
  }
  const command = commandNamed(name);
  if (!command) throw new CommandError(`Unknown command "${name}". ${didYouMean(name, Object.keys(COMMANDS))}`);
  const args = new Arguments(rest, command.flags);
  if (args.has("help")) return show(commandHelp(command), terminal);
  enter(args.get("cwd"));
  return command.load()(args, terminal);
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
