import { parseArgs } from "node:util";
import { CommandError } from "../validation/problems";
import { closestMatch, didYouMean } from "../validation/spelling";

/** The words that may be given, each with its meaning. */
export type Choices<Word extends string = string> = Record<Word, string>;

export interface Flag {
  /** What it does, for --help and for completion. */
  about: string;
  /** What --help lists it under. */
  heading?: string;
  short?: string;
  /** The name of its value in --help, where `,...` ends that of a list. A flag without one is a switch. */
  value?: string;
  /** What the flag means when it is given no value. Without this, the value is required. */
  bare?: string;
  repeatable?: boolean;
  /** The values that --help and completion offer. The command checks what it is given. */
  choices?: Choices;
  /** Those that are offered as `CHOICE=FILE`. */
  choicesWithFile?: Choices;
  /** What the value is the name of, if completion can find such names on this machine. */
  names?: "file" | "directory" | "context" | "stack";
}

export type Flags<Name extends string = string> = Record<Name, Flag>;

/** A parsed command line. */
export class Arguments<Name extends string> {
  readonly positionals: string[] = [];
  /** Where the command was given, before any `--cwd`. */
  readonly startedIn = process.cwd();
  private readonly values = new Map<string, string[]>();

  constructor(argv: readonly string[], flags: Flags<Name>) {
    const known = new Map<string, Flag>(Object.entries(flags));
    for (const token of tokensOf(argv, flags)) {
      if (token.kind === "positional") this.positionals.push(token.value);
      if (token.kind !== "option") continue;
      const flag = known.get(token.name);
      if (flag === undefined) throw unknownFlag(token.rawName, [...known.keys()]);
      const value = valueOf(token, flag);
      const earlier = flag.repeatable ? (this.values.get(token.name) ?? []) : [];
      this.values.set(token.name, value === undefined ? [] : [...earlier, value]);
    }
  }

  has(name: Name): boolean {
    return this.all(name).length > 0;
  }

  /** The last value, as with kubectl. */
  get(name: Name): string | undefined {
    return this.all(name).at(-1);
  }

  all(name: Name): string[] {
    return this.values.get(name) ?? [];
  }

  /** The values of `--flag a,b --flag c`. */
  list(name: Name): string[] {
    return this.all(name).flatMap((value) => value.split(",").flatMap((item) => item.trim() || []));
  }
}

export function choice<T extends string>(flag: string, value: string, choices: readonly T[]): T {
  const found = choices.find((known) => known === value);
  if (found === undefined) throw new CommandError(`--${flag} does not take "${value}". ${didYouMean(value, choices)}`);
  return found;
}

/** Tells flags, their values and other words apart. It refuses nothing, because Node's own messages suggest nothing. */
export function tokensOf(argv: readonly string[], flags: Flags) {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value, short }]) => {
      return [name, { type: value ? ("string" as const) : ("boolean" as const), ...(short && { short }) }];
    }),
  );
  const args = argv.map((word, index) => {
    const bare = word.startsWith("--") ? flags[word.slice(2)]?.bare : undefined;
    return bare !== undefined && (argv[index + 1] ?? "-").startsWith("-") ? `${word}=${bare}` : word;
  });
  return parseArgs({ args, options, strict: false, tokens: true }).tokens;
}

interface OptionToken {
  rawName: string;
  value?: string;
  inlineValue?: boolean;
}

/** Undefined for a switch that is turned off. */
function valueOf({ rawName, value, inlineValue }: OptionToken, flag: Flag): string | undefined {
  if (flag.value === undefined) {
    if (value === "false") return undefined;
    if (value === undefined || value === "true") return "true";
    throw new CommandError(`${rawName} takes no value.`);
  }
  // kubectl accepts -o=json.
  const text = inlineValue && !rawName.startsWith("--") ? value?.replace(/^=/, "") : value;
  // An empty value is most often an unset variable, and must not fall back to some other cluster or stack.
  if (!text || (!inlineValue && /^-./.test(text))) throw new CommandError(`${rawName} needs a value: ${flag.value}.`);
  return text;
}

function unknownFlag(typed: string, names: string[]): CommandError {
  const match = typed.startsWith("--") ? closestMatch(typed, names) : undefined;
  return new CommandError(`Unknown flag ${typed}. ${match ? `Did you mean --${match}?` : "See --help."}`);
}
