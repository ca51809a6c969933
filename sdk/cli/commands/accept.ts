import { hiddenBy, hiddenIn, narrowestRule, openIn, overreachOf, type Hideable } from "../../check/acceptance";
import { bareEntry, entriesOf, type Entry } from "../../check/entries";
import { today } from "../../check/judge-input";
import type { Unrecognized } from "../../check/unrecognized";
import type { Cluster } from "../../cluster/cluster";
import { changesFor, selectorsOf, type Terms } from "../../config/rule-changes";
import { settingsPath } from "../../config/settings";
import { SettingsFile } from "../../config/settings-file";
import type { IgnoreRule } from "../../drift/settings";
import { isSecretKind } from "../../kube/kinds";
import { groupBy, remembered } from "../../kube/lookup";
import { describeRef, type KubeObject } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { searchUndeclared } from "../../diff/undeclared";
import { secretsAmong } from "../../secrets/exported";
import { CommandError } from "../../validation/problems";
import { describe, formatAccepted, formatChanges, formatHidden } from "../accepted";
import { checkSource, streamsOf, hasColor } from "../check-source";
import { EXIT } from "../exit";
import { untilOf } from "../expiry-flags";
import type { Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { AcceptFlag } from "../usage";
import { editsAt, entriesNamed, parseWanted, refuseIdlePaths, type Wanted } from "../wanted";

export async function accept(args: Arguments<AcceptFlag>, terminal: Terminal): Promise<number> {
  const now = today();
  const { wanted, terms } = requestOf(args, now);
  const path = settingsPath({ file: args.get("config"), directory: "." });
  const run = await checkSource(args, terminal, true, new SettingsFile(path).settings);

  const entries = entriesOf(run.source, run.found);
  const undeclared = new Map<Entry, Cluster>();
  const named = await entriesNamed(wanted, entries, async () => {
    const breadth = { namespace: args.get("namespace"), allNamespaces: args.has("all-namespaces") };
    const { examined } = await searchUndeclared(breadth, run, streamsOf(terminal));
    for (const { reported, ref, cluster } of examined) undeclared.set(bareEntry(reported, ref), cluster);
    return [...undeclared.keys()];
  });
  refuseDoubtful(named, run.found.unrecognized);
  const secrets = secretsAmong(await readUndeclaredSecrets(named, undeclared), [], run.source.secrets);
  if (secrets.occursIn(terms.reason))
    throw new CommandError(`--reason repeats the value of a secret, which must not be in ${path}. Use other words.`);
  const chosen = chosenIn(named, wanted);
  const open = chosen.filter((it) => it.hiddenBy === undefined);
  const written = open.map(narrowestRule);
  refuseInexact(written, open, [...entries, ...undeclared.keys()], now);

  // Read only now, so that what was saved during the check is kept.
  const file = new SettingsFile(path);
  const existing = file.settings.ignore ?? [];
  const hidden = chosen.flatMap((it) => (it.hiddenBy === undefined ? [] : { ...it, rules: ownRules(it, existing) }));
  const changes = changesFor(existing, [...written, ...hidden.flatMap(({ rules }) => rules)], terms);
  const bytes = changes.added.length + changes.renewed.size > 0 ? file.changed(changes) : undefined;
  const isDryRun = args.has("dry-run");
  if (bytes && !isDryRun && !file.write(bytes))
    throw new CommandError(`${path} was changed while it was being edited, so nothing was written. Try again.`);

  terminal.print(formatAccepted(open, hasColor(args, terminal)));
  terminal.print(formatHidden(hidden.filter(({ rules }) => rules.length === 0)));
  terminal.print(formatChanges(changes, existing, path, isDryRun));
  const warnings = open.flatMap((it) => overreachOf(it).map((text) => `${describeRef(it.entry.reported)}: ${text}.`));
  for (const warning of new Set(warnings)) terminal.tell(`warning: ${escapeText(warning)}\n`);
  if (isDryRun || !bytes) terminal.tell("Nothing was changed.\n");
  return EXIT.ok;
}

function requestOf(args: Arguments<AcceptFlag>, now: string): { wanted: Wanted; terms: Terms } {
  const problems: string[] = [];
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      return void problems.push(error.message);
    }
  };
  const wanted = attempt(() => parseWanted(args));
  if (args.positionals.length === 0) problems.push("Name the object as KIND/NAME, such as deployment/web.");
  const reason = args.get("reason")?.trim() ?? "";
  if (reason === "") problems.push("Say why the edit stays, with --reason TEXT.");
  const until = attempt(() => untilOf(args, now));
  if (wanted === undefined || problems.length > 0) throw new CommandError(problems.join("\n"));
  return { wanted, terms: { reason, until } };
}

/**
 * The Secrets that are named, and the others that the search reports. It has read only their metadata. This lists too,
 * so it needs no permission that the search did not.
 */
async function readUndeclaredSecrets(named: Entry[], undeclared: Map<Entry, Cluster>): Promise<KubeObject[]> {
  const lists = [...undeclared]
    .filter(([entry]) => isSecretKind(entry.ref) && (named.includes(entry) || entry.reported.status === "undeclared"))
    .map(([{ ref }, cluster]) => {
      const { apiVersion, kind, namespace, name } = ref;
      return cluster.list({ apiVersion, kind, namespace, fieldSelector: `metadata.name=${name}` });
    });
  return (await Promise.all(lists)).flat();
}

function refuseDoubtful(named: Entry[], unrecognized: Unrecognized[]): void {
  const problems = named.flatMap((entry) => {
    const { status, error, notices, server, source } = entry.reported;
    const object = describeRef(entry.reported);
    if (status === "error") return `${object} could not be checked: ${error}`;
    if (
      status === "missing" &&
      entry.checked &&
      unrecognized.some((it) => it.server === server && it.source === source)
    )
      return `${object} is missing, but no object on ${server} has the UID that the stack stored. Is it the right cluster?`;
    const isSame = ({ ref }: Entry): boolean => describeRef(ref) === describeRef(entry.ref);
    if (named.filter(isSame).some((it) => openIn(it).length + hiddenIn(it).length > 0)) return [];
    const elsewhere = entry.checked ? undefined : entry.reported.ignored.find(({ path }) => path === "");
    if (elsewhere) return `${object} is in none of the sources (${elsewhere.reason}).`;
    return [`${object} is ${status}, with no finding that a rule could hide.`, ...notices].join(" ");
  });
  if (problems.length > 0) throw new CommandError(problems.join("\n"));
}

/** The open findings that each name and path selects. Where one selects none, it means those that were accepted before. */
function chosenIn(named: Entry[], { paths }: Wanted): Hideable[] {
  const all = new Map(named.map((entry) => [entry, [...openIn(entry), ...hiddenIn(entry)]]));
  const withPaths = (entry: Entry): Hideable[] => all.get(entry)?.filter(({ printed }) => printed !== "") ?? [];
  refuseIdlePaths(paths, named, withPaths);
  const groups = named.flatMap((entry) =>
    paths.length === 0 ? [all.get(entry) ?? []] : paths.map((path) => editsAt([path], withPaths(entry))),
  );
  const chosen = groups.flatMap((group) => {
    const open = group.filter((it) => it.hiddenBy === undefined);
    return open.length > 0 ? open : group;
  });
  return [...new Set(chosen)];
}

/** The rules that an earlier `accept` wrote for a finding. */
function ownRules(finding: Hideable, existing: readonly IgnoreRule[]): IgnoreRule[] {
  const own = narrowestRule(finding);
  const isWriter = ({ manager }: IgnoreRule): boolean =>
    finding.writers.length === 0 ||
    finding.writers.some((it) => narrowestRule({ ...finding, writers: [it] }).manager === manager);
  return byPlace(existing).get(placeOf(own))?.filter(isWriter) ?? [];
}

const placeOf = (rule: IgnoreRule): string => selectorsOf({ ...rule, manager: undefined });
const byPlace = remembered((rules: readonly IgnoreRule[]) => groupBy(rules, placeOf));

/** The rules must hide the chosen findings, and no other of the whole run. */
function refuseInexact(rules: IgnoreRule[], chosen: Hideable[], entries: Entry[], now: string): void {
  const hidden = entries.flatMap((entry) => hiddenBy(rules, openIn(entry), now));
  const without = (some: Hideable[], others: Hideable[]): string[] => {
    const paths = new Set(others.map(({ entry, path }) => (path.length > 0 ? path : entry)));
    return some.filter(({ entry, path }) => !paths.has(path.length > 0 ? path : entry)).map(describe);
  };
  const problems = [
    ...without(chosen, hidden).map((it) => `No rule can name ${it}. Write a wider one by hand.`),
    ...without(hidden, chosen).map(
      (it) => `The narrowest rules would also hide ${it}. Accept it too, or repair it first.`,
    ),
  ];
  if (problems.length > 0) throw new CommandError([...problems, "Nothing was written."].join("\n"));
}
