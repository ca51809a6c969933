import { homedir } from "node:os";
import { join } from "node:path";
import { Inspection, tellErrors } from "../../check/inspection";
import { hideNames, reported, type CheckedTarget } from "../../check/target";
import { validateSettings } from "../../config/settings";
import { Backups } from "../../repair/backups";
import { rankOf } from "../../repair/create";
import { Repair, type RepairStep } from "../../repair/repair";
import { formatOutcomes, formatPlan, formatRepairJson, type RepairedObject } from "../../report/repair";
import { plural, sortObjects } from "../../report/report";
import { Problems } from "../../validation/problems";
import { CommandError, EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { RepairFlag } from "../usage";

/** An object that is drifted or missing. */
interface Job {
  checked: CheckedTarget;
  repair: Repair;
  step: RepairStep;
}

export async function repair(args: Arguments<RepairFlag>, terminal: Terminal): Promise<number> {
  const json = choice("output", args.get("output") ?? "text", ["text", "json"]) === "json";
  const namedKinds = replaceableKinds(args);
  const backups = new Backups(args.get("backup-dir") ?? defaultBackupDirectory());
  const inspection = await Inspection.start(args, terminal);
  const { checked, strangers } = await inspection.checkAll();
  refuseStrangers(strangers, checked, backups);

  const replaceable =
    namedKinds.length === 0 ? undefined : [...namedKinds, ...(inspection.settings.allowReplace ?? [])];
  terminal.progress("Planning...");
  const jobs = await plan(checked, (each) => {
    const { cluster, declaration } = each.target;
    const newChecker = () => inspection.newChecker(cluster);
    return new Repair(cluster, declaration, each, {
      newChecker,
      replaceable,
      backups,
      deployer: args.list("deployer")[0],
    });
  });
  const report = () => describe(inspection, checked, jobs);
  const ready = jobs.filter(({ step }) => step.outcome === "planned");
  const writes = ready.length > 0 && !args.has("dry-run");

  if (!json) terminal.print(formatPlan(report(), terminal.color && !args.has("no-color")));
  else if (writes && !args.has("yes")) terminal.tell(formatPlan(report(), false));
  const agreed = writes && (args.has("yes") || (await ask(ready.length, terminal)));
  if (agreed) await carryOut(ready, terminal);
  else if (ready.length > 0) terminal.tell("Nothing was changed.\n");

  const objects = report();
  if (json) {
    terminal.print(formatRepairJson(objects));
    tellErrors(objects, terminal);
  } else if (agreed) terminal.print(formatOutcomes(objects));

  if (objects.some((it) => it.status === "error" || it.repair?.outcome === "failed")) return EXIT.error;
  return (writes && !agreed) || jobs.some(({ step }) => step.outcome === "refused") ? EXIT.drift : EXIT.ok;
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

/** On the wrong cluster everything looks missing, and a repair would deploy the stack there. */
function refuseStrangers(servers: string[], checked: CheckedTarget[], backups: Backups): void {
  const uids = checked.flatMap(({ target }) => target.uid ?? []);
  // An earlier repair may have deleted the only object that had its stored UID.
  const [stranger] = servers.filter((server) => !backups.hasAny(uids, server));
  if (stranger === undefined) return;
  throw new CommandError(
    `No object on ${stranger} has the UID that the stack stored, so it may be the wrong cluster. Nothing was changed. ` +
      "Check --kubeconfig and --context. If the objects are truly gone or rebuilt, run pulumi up --refresh.",
  );
}

async function plan(all: CheckedTarget[], repairOf: (checked: CheckedTarget) => Repair): Promise<Job[]> {
  const rank = ({ target }: CheckedTarget) => rankOf(target.declaration.object);
  const isPatch = ({ target }: CheckedTarget) => target.declaration.partial === true;
  const broken = all
    .filter(({ result }) => ["drifted", "missing"].includes(result.status))
    // To the object's own resource, a patch's edited field is an addition to remove. So the patch puts it right first.
    .sort((a, b) => rank(a) - rank(b) || Number(isPatch(b)) - Number(isPatch(a)));
  const firstMissing = broken.find(({ result }) => result.status === "missing");
  return Promise.all(
    broken.map(async (checked) => {
      const repair = repairOf(checked);
      const followsCreation = firstMissing !== undefined && rank(firstMissing) < rank(checked);
      return { checked, repair, step: await repair.plan(followsCreation) };
    }),
  );
}

async function ask(count: number, terminal: Terminal): Promise<boolean> {
  if (!terminal.confirm)
    throw new CommandError("There is no terminal to ask on, so nothing was changed. Add --yes or --dry-run.");
  return terminal.confirm(`Repair ${plural(count, "object")}?`);
}

/** One at a time, so that an interruption leaves at most one object half done, and at most one Pod is down. */
async function carryOut(jobs: Job[], terminal: Terminal): Promise<void> {
  for (const [index, job] of jobs.entries()) {
    terminal.progress(`Repairing ${index + 1} of ${jobs.length}...`);
    job.step = await job.repair.carryOut();
  }
}

function describe({ source }: Inspection, checked: CheckedTarget[], jobs: Job[]): RepairedObject[] {
  const steps = new Map(jobs.map((job) => [job.checked, job.step]));
  const objects = checked.map((each): RepairedObject => {
    const { result, target } = each;
    const step = steps.get(each);
    const hide = (text?: string) => text && hideNames(text, result, target.secretParts);
    return {
      ...reported(result, target),
      repair: step && { ...step, detail: hide(step.detail), backup: hide(step.backup) },
    };
  });
  return sortObjects([...source.decided, ...objects]);
}
