import type { Entry, Place } from "../check/entries";
import type { Cluster } from "../cluster/cluster";
import { namesKind, pluralOf } from "../kube/kinds";
import { describeRef, groupKind, groupOf, type KindRef } from "../kube/object";
import { covers, parsePathPattern, type PathPattern } from "../kube/path-pattern";
import { CommandError } from "../validation/problems";
import { closestMatch } from "../validation/spelling";
import type { Arguments } from "./flags";
import { parseObjectName, type ObjectName } from "./object-name";

// The objects and the paths that a command line names.

interface WantedPath {
  text: string;
  pattern: PathPattern;
}

export interface Wanted {
  names: ObjectName[];
  paths: WantedPath[];
  namespace?: string;
}

const LISTED = 10;
const MANIFEST = /\.(ya?ml|json)$/;

/** kubectl's two forms, `KIND/NAME...` and `KIND NAME...`, and each `--path`. */
export function parseWanted(args: Arguments<"path" | "namespace">): Wanted {
  const [first, ...rest] = args.positionals;
  const isSplit = first !== undefined && !first.includes("/") && rest.length > 0 && !MANIFEST.test(first);
  const problems: string[] = [];
  const names = (isSplit ? rest.map((name) => `${first}/${name}`) : args.positionals).flatMap((word) => {
    const named = parseObjectName(word);
    if (named) return named;
    problems.push(
      `Unexpected argument "${word}". Name each object as KIND/NAME, such as deployment/web, and its namespace with -n. ` +
        "Put -f before each file, --stack or --release before each of those, and a * in quotes.",
    );
    return [];
  });
  const paths = args.all("path").flatMap((text) => {
    try {
      return { text, pattern: parsePathPattern(text) };
    } catch (error) {
      problems.push(`--path ${text} is not valid: ${(error as Error).message}`);
      return [];
    }
  });
  refuse(problems);
  return { names, paths, namespace: args.get("namespace") };
}

/**
 * The entries that the names stand for. An object has several if a `*Patch` resource shares it.
 * @param more where to look for a name that no entry has
 * @throws CommandError if a name stands for no object, or for several
 */
export async function entriesNamed(
  { names, namespace }: Wanted,
  entries: readonly Entry[],
  more: () => Promise<Entry[]> = async () => [],
): Promise<Entry[]> {
  const clusters = [...new Set(entries.flatMap(({ checked }) => checked?.target.cluster ?? []))];
  const kinds = new Map<string, Promise<KindRef[]>>();
  let others: Entry[] | undefined;
  const problems: string[] = [];
  const found: Entry[] = [];
  for (const wanted of names) {
    const ofKind = async (some: readonly Entry[]): Promise<Entry[]> => {
      const spelt = some.filter(({ ref }) => spells(wanted.kind, ref));
      if (spelt.length > 0 || some.length === 0) return spelt;
      const search = kinds.get(wanted.kind) ?? kindsCalled(wanted.kind, clusters);
      kinds.set(wanted.kind, search);
      const served = (await search).map(groupKind);
      return some.filter(({ ref }) => served.includes(groupKind(ref)));
    };
    const among = (some: readonly Entry[]): Promise<Entry[]> =>
      ofKind(
        some.filter(
          ({ ref }) => ref.name === wanted.name && (ref.namespace ?? namespace) === (namespace ?? ref.namespace),
        ),
      );
    let matches = await among(entries);
    if (matches.length === 0) matches = await among((others ??= await more()));
    // As for kubectl, `service` is the core group's.
    const core = matches.filter(({ ref }) => groupOf(ref) === "");
    if (core.length > 0) matches = core;
    const all = matches.length === 0 ? [...entries, ...(others ?? [])] : [];
    const problem =
      matches.length === 0 ? noMatch(wanted, namespace, all, await ofKind(all)) : ambiguity(wanted, matches);
    if (problem !== undefined) problems.push(problem);
    found.push(...matches);
  }
  refuse(problems);
  return [...new Set(found)];
}

/** These spellings need no request, and work for a kind whose CRD is gone too. */
function spells(spelling: string, ref: KindRef): boolean {
  return namesKind(spelling, ref) || namesKind(spelling, { ...ref, kind: pluralOf(ref.kind) });
}

async function kindsCalled(spelling: string, clusters: readonly Cluster[]): Promise<KindRef[]> {
  const results = await Promise.allSettled(clusters.map((cluster) => cluster.findKind(spelling)));
  const kinds = results.flatMap((result) => (result.status === "fulfilled" ? (result.value ?? []) : []));
  const failure = results.find((result) => result.status === "rejected");
  if (failure && kinds.length === 0) throw failure.reason;
  return kinds;
}

function noMatch({ kind, name }: ObjectName, namespace: string | undefined, all: Entry[], ofKind: Entry[]): string {
  const lead = `The sources have no ${kind}/${name}${namespace === undefined ? "" : ` in namespace "${namespace}"`}.`;
  const elsewhere = ofKind.find(({ ref }) => ref.name === name);
  if (elsewhere) return `${lead} Did you mean -n ${elsewhere.reported.namespace}?`;
  if (MANIFEST.test(name) && ofKind.length === 0) return `${lead} Put -f before each file.`;
  const spelling = ({ reported }: Entry): string => `${reported.kind.toLowerCase()}/${reported.name}`;
  const near = ofKind.length > 0 ? ofKind : all;
  const close = closestMatch(
    name,
    near.map(({ reported }) => reported.name),
  );
  // Pulumi adds a suffix to the name of a resource.
  const likely = near.filter(({ reported }) => reported.name === close || reported.name.startsWith(`${name}-`));
  const meant = likely.length > 0 ? likely : all.filter(({ reported }) => reported.name === name);
  if (meant.length > 0) return `${lead} Did you mean ${listed(meant.map(spelling), " or ")}?`;
  return `${lead} They have ${listed(near.map(spelling))}.`;
}

/** What can set two objects of one name apart, and how to say which is meant. */
const DISTINCTIONS: { what: string; of(entry: Entry): string | undefined; fix: string }[] = [
  { what: "API groups", of: ({ ref }) => groupKind(ref), fix: "Give the kind with its group." },
  { what: "namespaces", of: ({ reported }) => reported.namespace, fix: "Choose one with -n." },
  { what: "clusters", of: ({ reported }) => reported.server, fix: "Give only its source, or its --provider." },
  { what: "sources", of: ({ reported }) => reported.source, fix: "Give only the source that you mean." },
];

function ambiguity({ kind, name }: ObjectName, matches: Entry[]): string | undefined {
  for (const { what, of, fix } of DISTINCTIONS) {
    const values = new Set(matches.flatMap((entry) => of(entry) ?? []));
    if (values.size > 1) return `${kind}/${name} is in several ${what}: ${listed([...values])}. ${fix}`;
  }
  // Namespaces that are secret look alike.
  const isOne = new Set(matches.map(({ ref }) => ref.namespace)).size === 1;
  return isOne ? undefined : `${kind}/${name} is in several namespaces. Choose one with -n.`;
}

/** Those of one object's places that are at or below any of the paths. */
export function editsAt<T extends Place>(paths: readonly WantedPath[], places: readonly T[]): T[] {
  const selected = paths.flatMap(({ text, pattern }) => {
    // A path that was copied from a finding means that finding, even if it has a mask, a `*` or a position.
    const copied = places.filter(
      ({ printed }) => printed.startsWith(text) && /^([.[]|$)/.test(printed.slice(text.length)),
    );
    return copied.length > 0 ? copied : places.filter(({ path, declaredAt }) => covers(pattern, path, declaredAt));
  });
  const isSelected = new Set(selected);
  return places.filter((place) => isSelected.has(place));
}

/** @throws CommandError for each path that selects nothing in any of the entries */
export function refuseIdlePaths(
  paths: readonly WantedPath[],
  entries: readonly Entry[],
  placesOf: (entry: Entry) => Place[],
): void {
  const idle = paths.filter((path) => entries.every((entry) => editsAt([path], placesOf(entry)).length === 0));
  const printed = entries.flatMap(placesOf).map((place) => place.printed);
  const whole = entries.find(({ reported }) => reported.status === "missing" || reported.status === "undeclared");
  const fixFor = (text: string): string => {
    const close = closestMatch(text, printed);
    const meant = close ? [close] : printed.filter((it) => it.endsWith(`.${text}`) || text.startsWith(`${it}.`));
    if (meant.length > 0) return `Did you mean ${listed(meant, " or ")}?`;
    if (printed.length > 0) return `There are findings at ${listed(printed)}.`;
    return whole ? `${describeRef(whole.reported)} is ${whole.reported.status} as a whole, so leave out --path.` : "";
  };
  refuse(idle.map(({ text }) => `No finding is at or below --path ${text}. ${fixFor(text)}`.trimEnd()));
}

function listed(items: readonly string[], separator = ", "): string {
  const unique = [...new Set(items)].sort();
  return (
    unique.slice(0, LISTED).join(separator) + (unique.length > LISTED ? ` and ${unique.length - LISTED} more` : "")
  );
}

function refuse(problems: readonly string[]): void {
  if (problems.length > 0) throw new CommandError(problems.join("\n"));
}
