import { CommandError } from "../../validation/problems";
import type { SHELLS } from "../command-table";
import * as bash from "../completion/bash";
import { readTypedLine } from "../completion/typed-line";
import * as zsh from "../completion/zsh";
import { EXIT } from "../exit";
import type { Arguments } from "../flags";
import type { Terminal } from "../terminal";

type Shell = typeof bash | typeof zsh;

const BY_NAME = new Map<string, Shell>(Object.entries({ bash, zsh } satisfies Record<keyof typeof SHELLS, Shell>));
const ADVICE = `Run ${[...BY_NAME.keys()].map((name) => `plumbline completion ${name}`).join(" or ")}.`;

export async function completion(args: Arguments<"help">, terminal: Terminal): Promise<number> {
  const [name, extra] = args.positionals;
  if (extra !== undefined) throw new CommandError(`Unexpected argument "${extra}". ${ADVICE}`);
  terminal.print(shellNamed(name).script);
  return EXIT.ok;
}

/**
 * The answer to `plumbline __complete SHELL LINE`, which the scripts run at each Tab. They know no command or flag, so
 * a saved script stays right after an upgrade, as long as the form of each shell's answer stays the same.
 */
export function answerTab([name, line = ""]: string[]): string {
  const lines = shellNamed(name).answer(readTypedLine(line, process.env), process.env);
  return lines.map((text) => `${text}\n`).join("");
}

function shellNamed(name: string | undefined): Shell {
  if (name === undefined) throw new CommandError(`Name a shell. ${ADVICE}`);
  const shell = BY_NAME.get(name);
  if (!shell) throw new CommandError(`There is no completion for "${name}". ${ADVICE}`);
  return shell;
}
