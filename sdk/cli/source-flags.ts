import type { Source } from "../check/target";
import { loadManifests } from "../sources/manifests";
import { loadStack } from "../sources/stack/stack";
import { CommandError } from "./exit";
import type { Arguments } from "./flags";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

/** Names the source in a report's title and in metrics. */
export function describeSource(args: Arguments<SourceFlag>): string {
  return args.get("stack") ?? args.get("state") ?? args.all("filename").join(",");
}

/** Reads whichever of `--stack`, `--state` and `-f` was given. */
export async function loadSource(args: Arguments<SourceFlag>, terminal: Terminal): Promise<Source> {
  const [extra] = args.positionals;
  if (extra !== undefined)
    throw new CommandError(`Unexpected argument "${extra}". Put -f before each file, or --stack before a stack.`);
  const fromStack = args.has("stack") || args.has("state");
  if (fromStack === args.has("filename")) {
    const lead = fromStack ? "A stack and manifests cannot be checked in one run" : "Nothing to check";
    throw new CommandError(`${lead}. Give --stack NAME, --state FILE or -f FILE.`);
  }
  if (!fromStack && args.has("provider")) throw new CommandError("--provider applies only to a stack.");
  terminal.progress(fromStack ? "Reading the stack..." : "Reading the manifests...");
  return fromStack ? loadStack(args, terminal) : loadManifests(args, terminal);
}
