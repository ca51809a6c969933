import { homedir } from "node:os";
import { join } from "node:path";
import { entriesOf, type Choice, type Entry } from "../../check/entries";
import { validateSettings } from "../../config/validate";
import { Backups } from "../../repair/backups";
import { refuseWrongCluster, SourceRepair } from "../../repair/repair-all";
import { formatOutcomes, formatPlan, formatRepairJson } from "../../report/repair";
import { plural, sortObjects } from "../../report/report";
import { CommandError, Problems } from "../../validation/problems";
import { askForEach } from "../ask-for-each";
import { checkSource, tellErrors, hasColor } from "../check-source";
import { EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { RepairFlag } from "../usage";
import { editsAt, entriesNamed, parseWanted, refuseIdlePaths, type Wanted } from "../wanted";

export async function repair(args: Arguments<RepairFlag>, terminal: Terminal): Promise<number> {
  const wanted = parseWanted(args);
  const confirm = args.has("interactive") ? askerFor(args, terminal) : undefined;
  const json = choice("output", args.get("output") ?? "text", ["text", "json"]) === "json";
  const namedKinds = replaceableKinds(args);
  const backups = new Backups(args.get("backup-dir") ?? defaultBackupDirectory());
  const { source, options, found } = await checkSource(args, terminal);
  refuseWrongCluster(found, backups);

  const entries = entriesOf(source, found);
  const named = wanted.names.length === 0 ? entries : await entriesNamed(wanted, entries);
  const selected = wanted.paths.length === 0 ? named.map((entry) => ({ entry })) : choicesAt(wanted, named);
  const { choices, declined } = confirm
    ? await askForEach(selected, confirm, terminal)
    : { choices: selected, declined: 0 };

  const replaceable = namedKinds.length === 0 ? undefined : [...namedKinds, ...(options.policy.allowReplace ?? [])];
  terminal.progress("Planning...");
  const repairs = await SourceRepair.plan(source, found, choices, { ...options, replaceable, backups });
  const report = () => sortObjects(repairs.objects());
  const planned = repairs.count("planned");
  const writes = planned > 0 && !args.has("dry-run");

  if (!json && choices.length > 0) terminal.print(formatPlan(report(), hasColor(args, terminal)));
  else if (writes && !args.has("yes")) terminal.tell(formatPlan(report(), false));
  const agreed = writes && (args.has("yes") || (await ask(planned, terminal)));
  if (agreed) await repairs.carryOut((number, total) => terminal.progress(`Repairing ${number} of ${total}...`));
  else if (planned > 0 || choices.length === 0) terminal.tell("Nothing was changed.\n");

  const objects = report();
  if (json) {
    terminal.print(formatRepairJson(objects));
    tellErrors(objects, terminal);
  } else if (agreed) terminal.print(formatOutcomes(objects));

  if (objects.some((it) => it.status === "error" || it.repair?.outcome === "failed")) return EXIT.error;
  return (writes && !agreed) || declined > 0 || repairs.count("refused") > 0 ? EXIT.drift : EXIT.ok;
}

function askerFor(args: Arguments<RepairFlag>, { confirm }: Terminal): NonNullable<Terminal["confirm"]> {
  if (args.has("yes")) throw new CommandError("Give --interactive or --yes, not both.");
  if (!confirm) throw new CommandError("--interactive needs a terminal to ask on. Select with KIND/NAME and --path.");
  return confirm;
}

/** The findings at the paths. An object that could not be checked may have one, so it stays in the report. */
function choicesAt({ names, paths }: Wanted, entries: Entry[]): Choice[] {
  const isBroken = ({ reported }: Entry): boolean => reported.status === "drifted" || reported.status === "missing";
  if (!entries.some(isBroken)) return entries.map((entry) => ({ entry }));
  refuseIdlePaths(paths, entries, ({ edits }) => edits);
  return entries
    .map((entry) => ({ entry, edits: editsAt(paths, entry.edits) }))
    .filter(({ entry, edits }) => {
      return edits.length > 0 || entry.reported.status === "error" || (names.length > 0 && !isBroken(entry));
    });
}

function replaceableKinds(args: Arguments<RepairFlag>): string[] {
  const problems = new Problems("--allow-replace");
  const { allowReplace = [] } = validateSettings({ allowReplace: args.list("allow-replace") }, problems);
  problems.throwIfAny();
  return allowReplace;
}

/** Not the working directory, where a saved Secret could be committed, or be read as a manifest. */
function defaultBackupDirectory(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "plumbline");
}

async function ask(count: number, terminal: Terminal): Promise<boolean> {
  if (!terminal.confirm)
    throw new CommandError("There is no terminal to ask on, so nothing was changed. Add --yes or --dry-run.");
  return terminal.confirm(`Repair ${plural(count, "object")}?`);
}
