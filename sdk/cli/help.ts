import { groupBy } from "../kube/lookup";
import { COMMANDS, type Command } from "./command-table";
import type { Flag, Flags } from "./flags";

const WIDTH = 80;
const INDENT = "  ";
/** Where the descriptions of flags start. */
const FLAG_COLUMN = 30;

const COMMON_TASKS = {
  "Check a Pulumi stack": "plumbline diff --stack prod",
  "Check every Helm release": "plumbline diff --release '*' -A",
  "Check manifests": "plumbline diff -f manifests/",
  "Find undeclared objects": "plumbline diff --stack prod --undeclared",
  "Undo the edits": "plumbline repair --stack prod",
  "Keep an edit": "plumbline accept deploy/web -s prod --reason sale",
  "Hear of each edit": "plumbline watch --stack prod",
  "Take over a namespace": "plumbline export -n shop --all -o typescript",
};

export function mainHelp(): string {
  return paragraphs([
    "Plumbline reports out-of-band changes to Kubernetes objects, and nothing else.",
    section("Common tasks", columns(Object.entries(COMMON_TASKS))),
    section("Commands", columns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))),
    "Usage: plumbline COMMAND [flags], plumbline COMMAND --help, plumbline --version",
  ]);
}

export function commandHelp({ summary, examples, usage, flags, notes }: Command): string {
  const exampleLines = Object.entries(examples).flatMap(([purpose, line]) => [`# ${purpose}`, line]);
  return paragraphs([
    `${summary}.`,
    section("Examples", exampleLines),
    section("Usage", usage),
    ...flagSections(flags),
    ...notes.map((note) => wrap(note, WIDTH).join("\n")),
  ]);
}

function flagSections(flags: Flags): string[] {
  const groups = groupBy(Object.entries(flags), ([, { heading = "Flags" }]) => heading);
  return [...groups].map(([heading, group]) => section(heading, group.flatMap(flagLines)));
}

function flagLines([name, flag]: [string, Flag]): string[] {
  const { short, value, bare } = flag;
  const argument = value === undefined ? "" : bare === undefined ? ` ${value}` : `[=${value}]`;
  const spelling = `${short ? `-${short},` : "   "} --${name}${argument}`;
  const margin = FLAG_COLUMN - INDENT.length;
  const lines = [flag.about, ...listsOfChoices(flag)].flatMap((text) => wrap(text, WIDTH - FLAG_COLUMN));
  const [first = "", ...more] = lines.map((line) => " ".repeat(margin) + line);
  const fitsBeside = spelling.length + 2 <= margin;
  return fitsBeside ? [spelling + first.slice(spelling.length), ...more] : [spelling, first, ...more];
}

function listsOfChoices({ choices, choicesWithFile = choices }: Flag): string[] {
  if (!choices || !choicesWithFile) return [];
  const list = `One of: ${Object.keys(choices).join(", ")}`;
  return choicesWithFile === choices ? [list] : [list, `With a file: ${Object.keys(choicesWithFile).join(", ")}`];
}

function section(heading: string, lines: string[]): string {
  return [`${heading}:`, ...lines.map((line) => INDENT + line)].join("\n");
}

function columns(rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `${left.padEnd(width)}  ${right}`);
}

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [];
}

function paragraphs(texts: string[]): string {
  return `${texts.join("\n\n")}\n`;
}
