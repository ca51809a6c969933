import { homedir } from "node:os";
import { join } from "node:path";
import { validateSettings } from "../../config/validate";
import { Backups } from "../../repair/backups";
import { SourceRepair } from "../../repair/repair-all";
import { formatOutcomes, formatPlan, formatRepairJson } from "../../report/repair";
import { plural, sortObjects } from "../../report/report";
import { CommandError, Problems } from "../../validation/problems";
import { checkSource, refusePositionals, tellErrors } from "../check-source";
import { EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { RepairFlag } from "../usage";

export async function repair(args: Arguments<RepairFlag>, terminal: Terminal): Promise<number> {
  refusePositionals(args);
  const json = choice("output", args.get("output") ?? "text", ["text", "json"]) === "json";
  const namedKinds = replaceableKinds(args);
  const backups = new Backups(args.get("backup-dir") ?? defaultBackupDirectory());
  const { source, options, found } = await checkSource(args, terminal);

  const replaceable = namedKinds.length === 0 ? undefined : [...namedKinds, ...(options.policy.allowReplace ?? [])];
  terminal.progress("Planning...");
  const repairs = await SourceRepair.plan(source, found, { ...options, replaceable, backups });
  const report = () => sortObjects(repairs.objects());
  const planned = repairs.count("planned");
  const writes = planned > 0 && !args.has("dry-run");

  if (!json) terminal.print(formatPlan(report(), terminal.color && !args.has("no-color")));
  else if (writes && !args.has("yes")) terminal.tell(formatPlan(report(), false));
  const agreed = writes && (args.has("yes") || (await ask(planned, terminal)));
  if (agreed) await repairs.carryOut((number, total) => terminal.progress(`Repairing ${number} of ${total}...`));
  else if (planned > 0) terminal.tell("Nothing was changed.\n");

  const objects = report();
  if (json) {
    terminal.print(formatRepairJson(objects));
    tellErrors(objects, terminal);
  } else if (agreed) terminal.print(formatOutcomes(objects));

  if (objects.some((it) => it.status === "error" || it.repair?.outcome === "failed")) return EXIT.error;
  return (writes && !agreed) || repairs.count("refused") > 0 ? EXIT.drift : EXIT.ok;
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
