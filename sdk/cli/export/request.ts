import { CommandError } from "../../validation/problems";
import type { Arguments } from "../flags";
import { parseObjectName } from "../object-name";
import type { ExportFlag } from "../usage";

/** What the words after `export` ask for. Kinds are as the user spelt them, and none stands for every kind. */
export type Request = { names: [kind: string, name: string][] } | { kinds: string[] };

type Args = Arguments<ExportFlag>;

const SELECTING: ExportFlag[] = ["all", "selector", "undeclared", "all-namespaces"];
const OF_SOURCES: ExportFlag[] = ["stack", "state", "provider", "release", "filename", "recursive", "deployer"];

const given = (args: Args, flags: ExportFlag[]): string =>
  flags
    .filter((flag) => args.has(flag))
    .map((flag) => `--${flag}`)
    .join(", ");

/** Each says what is wrong with a command line, if anything is. */
const CONFLICTS: ((args: Args, request: Request) => string | false)[] = [
  (args, request) =>
    "names" in request &&
    given(args, SELECTING) !== "" &&
    `Objects that are named cannot be selected with ${given(args, SELECTING)} too. Leave out the names, or give only kinds, as in deploy,svc.`,
  (args) =>
    args.has("all") &&
    args.has("undeclared") &&
    "Give --all for a whole namespace, or --undeclared for what its sources lack, not both.",
  (args) =>
    !args.has("undeclared") &&
    given(args, OF_SOURCES) !== "" &&
    `export reads a source only with --undeclared. Add that, or leave out ${given(args, OF_SOURCES)}.`,
  (args) => args.has("all-namespaces") && args.has("namespace") && "Give --all-namespaces or --namespace, not both.",
  (_, request) => "kinds" in request && request.kinds.includes("all") && "all is no kind. Give --all for every kind.",
  (args) =>
    args.positionals.length === 0 &&
    given(args, ["all", "selector", "undeclared", ...OF_SOURCES]) === "" &&
    "Nothing to export. Give KIND/NAME, such as deployment/web, or kinds, -l SELECTOR, --all or --undeclared.",
];

export function parseRequest(args: Args): Request {
  const request = parseWords(args.positionals);
  const problems = CONFLICTS.flatMap((conflict) => conflict(args, request) || []);
  if (problems.length > 0) throw new CommandError(problems.join("\n"));
  return request;
}

/** kubectl's forms: `KIND/NAME...`, `KIND,... NAME...` and `KIND,...`. */
function parseWords(words: string[]): Request {
  const [first, ...rest] = words;
  if (first === undefined) return { kinds: [] };
  const kinds = first.split(",").flatMap((kind) => kind.trim() || []);
  const isPair = first.includes("/");
  if (!isPair && rest.length === 0 && kinds.length > 0) return { kinds };
  const names = (isPair ? words : kinds.flatMap((kind) => rest.map((name) => `${kind}/${name}`))).map(parseObjectName);
  if (names.length === 0 || !names.every((name) => name !== undefined)) {
    throw new CommandError("Name each object as KIND/NAME, such as deployment/web.");
  }
  return { names: names.map(({ kind, name }) => [kind, name]) };
}
