import { commandNamed, COMMANDS, splitCommand } from "../command-table";
import { tokensOf, type Choices, type Flag, type Flags } from "../flags";
import { COMMON_FLAGS } from "../usage";
import type { TypedLine } from "./typed-line";

export interface Candidate {
  word: string;
  about?: string;
  /** More must follow in the same word, as after `json=` or a directory. */
  isPartial?: boolean;
}

/** What may stand at the cursor: words that are known, or names to look up on this machine. */
export interface Offer {
  /** The start of the current word that is not part of what is offered, such as `--output=json=`. */
  lead: string;
  what: Candidate[] | NonNullable<Flag["names"]>;
  /** The line's `--cwd`, unless that is what is being typed. */
  cwd?: string;
  kubeconfig?: string;
}

const BEFORE_COMMAND: Flags = { ...COMMON_FLAGS, version: { about: "Print the version" } };
const SUMMARIES = Object.entries(COMMANDS).map(([word, { summary }]): Candidate => ({ word, about: summary }));
/** `-`, `-o`, `--` or `--out`, but not `-ojson` or `--output=`. */
const NAME_OF_FLAG = /^-(-[^=]*|.?)$/;

export function offerFor({ before, current, isRedirected }: TypedLine): Offer {
  if (isRedirected) return { lead: "", what: "file" };
  const { name, rest } = splitCommand(before);
  const command = name === undefined ? undefined : commandNamed(name);
  const flags = command?.flags ?? BEFORE_COMMAND;
  if (NAME_OF_FLAG.test(current)) return { lead: "", what: namesOf(flags, true) };

  const tokens = tokensOf([...rest, current], flags);
  const last = tokens.pop();
  if (last?.kind === "option") {
    const given = (flag: string) => tokens.flatMap((it) => (it.kind === "option" && it.name === flag ? it : [])).at(-1);
    // kubectl accepts -o=json.
    const value = (last.value ?? "").replace(/^=/, "");
    const { lead, what } = valuesOf(flags[last.name], value);
    return {
      lead: current.slice(0, current.length - value.length) + lead,
      what,
      cwd: last.name === "cwd" ? undefined : given("cwd")?.value,
      kubeconfig: given("kubeconfig")?.value,
    };
  }
  const isFirst = tokens.every(({ kind }) => kind !== "positional");
  if (!command) return { lead: "", what: name === undefined || (name === "help" && isFirst) ? SUMMARIES : [] };
  if (command.choices) return { lead: "", what: isFirst ? candidatesOf(command.choices) : [] };
  return { lead: "", what: namesOf(flags, false) };
}

function namesOf(flags: Flags, withShort: boolean): Candidate[] {
  return Object.entries(flags).flatMap(([name, { short, about }]) => {
    const words = withShort && short ? [`--${name}`, `-${short}`] : [`--${name}`];
    return words.map((word) => ({ word, about }));
  });
}

function valuesOf(flag: Flag | undefined, typed: string): Pick<Offer, "lead" | "what"> {
  const { names, value = "", choices = {}, choicesWithFile = {} } = flag ?? {};
  if (names) return { lead: "", what: names };
  const withFile = Object.keys(choicesWithFile).find((choice) => typed.startsWith(`${choice}=`));
  if (withFile !== undefined) return { lead: `${withFile}=`, what: "file" };
  const needingFile = candidatesOf(choicesWithFile)
    .filter(({ word }) => !(word in choices))
    .map(({ word, about }) => ({ word: `${word}=`, about, isPartial: true }));
  const lead = value.endsWith(",...") ? typed.slice(0, typed.lastIndexOf(",") + 1) : "";
  const unused = candidatesOf(choices).filter(({ word }) => !lead.split(",").includes(word));
  return { lead, what: [...unused, ...needingFile] };
}

function candidatesOf(choices: Choices): Candidate[] {
  return Object.entries(choices).map(([word, about]) => ({ word, about }));
}
