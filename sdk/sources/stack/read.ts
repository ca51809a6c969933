import { INPUT_LIMITS } from "../../input/size-limits";
import { matchesGlob } from "../../kube/glob";
import { computedIn } from "../../kube/lookup";
import { CommandError, failWithAll } from "../../validation/problems";
import { readInput } from "../files";
import type { SourceOptions, SourceStreams } from "../options";
import { exportStack, listStacks, type PulumiRun } from "./export";
import { findProject } from "./project";
import { parseState, type State } from "./state";

export interface ReadStack {
  /** What a report calls it: `stack prod`. */
  label: string;
  /** What a message calls it: `The stack prod`. */
  subject: string;
  /** False for one that only a `*` has matched. */
  isNamed: boolean;
  state: State;
}

type Reader = Omit<ReadStack, "state"> & { file?: string; read(): Promise<string> };

/** Each export is two processes, of which one derives a key. */
const EXPORTS_AT_ONCE = 4;

/** The states of the stacks and files that the flags name, each once. */
export async function readStacks(options: SourceOptions, streams: SourceStreams): Promise<ReadStack[]> {
  const { stacks, states, directory, isLibrary } = options;
  const run = { directory, isLibrary, signal: streams.signal };
  const names = await stackNames(stacks, run);
  const readers = [
    ...names.map((name): Reader => {
      const subject = `The stack ${name}`;
      const warn = (message: string): void => streams.warn(names.length > 1 ? `${subject}: ${message}` : message);
      return {
        label: `stack ${name}`,
        subject,
        isNamed: stacks.includes(name),
        read: () => exportStack(name, warn, run),
      };
    }),
    ...[...new Set(states)].map((file): Reader => {
      const subject = file === "-" ? "standard input" : file;
      const read = () => readInput(file, options, streams, { streamName: subject, limit: INPUT_LIMITS.stateBytes });
      return { label: `state ${file === "-" ? "stdin" : file}`, subject, isNamed: true, file, read };
    }),
  ];

  const results: ReadStack[] = [];
  const failures: unknown[] = [];
  const queue = readers.entries();
  const work = async (): Promise<void> => {
    for (const [index, { read, file, ...stack }] of queue) {
      try {
        const state = parseState(await read(), stack.subject, (name) => findProject(name, file, directory));
        results[index] = { ...stack, state };
      } catch (error) {
        failures[index] = error;
      }
    }
  };
  await Promise.all(Array.from({ length: EXPORTS_AT_ONCE }, work));
  failWithAll(failures.filter(Boolean));
  return withoutRepeats(results);
}

/** The names, with each `*` expanded. A pattern with no `/` is for the stacks of the project in the working directory. */
export async function stackNames(patterns: readonly string[], run: PulumiRun): Promise<string[]> {
  const lists = new Map<boolean, Promise<string[]>>();
  const names: string[] = [];
  const failures: CommandError[] = [];
  for (const pattern of patterns) {
    if (!pattern.includes("*")) {
      names.push(pattern);
      continue;
    }
    const everyProject = pattern.includes("/");
    const known = await computedIn(lists, everyProject, () => listStacks({ everyProject, ...run }));
    // A stack of another organization than the user's own is listed with its organization.
    const matches = known.filter((name) => matchesGlob(pattern, everyProject ? name : name.replace(/.*\//, "")));
    const hint = everyProject ? "pulumi stack ls --all -Q" : "pulumi stack ls";
    if (matches.length === 0) failures.push(new CommandError(`No stack matches "${pattern}". ${hint} lists them.`));
    names.push(...matches.sort());
  }
  failWithAll(failures);
  return [...new Set(names)];
}

/** One stack has several names: `prod`, `org/project/prod`, and that of a file. */
function withoutRepeats(stacks: ReadStack[]): ReadStack[] {
  const seen = new Set<string>();
  return stacks.filter(({ subject, state }) => {
    const key = state.resources.map(({ urn, uid }) => `${urn} ${uid}`).join("\n") || subject;
    return !seen.has(key) && seen.add(key);
  });
}
