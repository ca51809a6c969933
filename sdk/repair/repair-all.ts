import { newChecker, type CheckAllOptions, type CheckedSource } from "../check/check-all";
import type { Choice } from "../check/entries";
import type { CheckedTarget, ReportedObject, Source } from "../check/target";
import { describeUnrecognized } from "../check/unrecognized";
import type { ObjectResult } from "../drift/result";
import { tierOf, TIERS } from "../kube/creation-order";
import { groupBy } from "../kube/lookup";
import { keyOfObject } from "../kube/object";
import { secretNames } from "../secrets/redactor";
import { CommandError } from "../validation/problems";
import type { Backups } from "./backups";
import { helmOwnerAmong, type HelmOwner } from "./helm-owner";
import { Repair, type RepairOptions, type RepairStep } from "./repair";

export interface RepairAllOptions extends CheckAllOptions, Pick<RepairOptions, "replaceable"> {
  backups: Backups;
}

/** An object as it was before the repair, and what is done about it. */
export type RepairedObject = ReportedObject & { repair?: RepairStep };

/** An object that is drifted or missing. */
interface Task {
  repair: Repair;
  step: RepairStep;
}

/** For a release's own entry, whose notice has the way back. */
const RELEASE_STEP: RepairStep = { outcome: "refused", detail: "only Helm can change a release. See the note." };

/** The repairs of the chosen objects of a source. Nothing is written before `carryOut`. */
export class SourceRepair {
  private constructor(
    private readonly choices: readonly Choice[],
    /** In the order of the writes. */
    private readonly tasks: Map<CheckedTarget, Task>,
  ) {}

  /** @param found all of the source, whatever is chosen */
  static async plan(
    source: Source,
    found: CheckedSource,
    choices: readonly Choice[],
    options: RepairAllOptions,
  ): Promise<SourceRepair> {
    const chosen = new Map(choices.flatMap(({ entry, edits }) => (entry.checked ? [[entry.checked, edits]] : [])));
    const broken = inWriteOrder(found.checked.filter((it) => chosen.has(it) && isBroken(it.result)));
    const firstMissing = broken.find(({ result }) => result.status === "missing");
    const helmOwners = helmOwnersIn(found.checked);
    const rivalsOf = rivalsIn(found.checked);
    const tasks = broken.map(async (checked): Promise<[CheckedTarget, Task]> => {
      const { cluster, declaration } = checked.target;
      const repair = new Repair(cluster, declaration, checked, {
        newChecker: () => newChecker(cluster, source, options),
        replaceable: options.replaceable,
        backups: options.backups,
        deployer: options.deployers?.[0],
        helm: helmOwners.get(releaseKeyOf(checked)),
        only: chosen.get(checked)?.flatMap(({ judged }) => judged ?? []),
      });
      const rivals = rivalsOf(checked).join(", ");
      if (rivals !== "") {
        const detail = `it is also declared by ${rivals}. Repair it from one source.`;
        return [checked, { repair, step: { outcome: "refused", detail } }];
      }
      const followsCreation = firstMissing !== undefined && rankOf(firstMissing) < rankOf(checked);
      return [checked, { repair, step: await repair.plan(followsCreation) }];
    });
    return new SourceRepair(choices, new Map(await Promise.all(tasks)));
  }

  count(outcome: RepairStep["outcome"]): number {
    return this.choices.filter((choice) => this.stepOf(choice)?.outcome === outcome).length;
  }

  /** One at a time, so that an interruption leaves at most one object half done, and at most one Pod is down. */
  async carryOut(onStart?: (number: number, total: number) => void): Promise<void> {
    const planned = this.withOutcome("planned");
    for (const [index, task] of planned.entries()) {
      onStart?.(index + 1, planned.length);
      task.step = await task.repair.carryOut();
    }
  }

  /** The chosen objects with their chosen findings, masked and in no order. */
  objects(): RepairedObject[] {
    return this.choices.map((choice) => {
      const { ref, checked } = choice.entry;
      const step = this.stepOf(choice);
      const names = secretNames(ref, checked?.target.declaration.secrets);
      const mask = (text?: string) => text && names.mask(text);
      return {
        ...reportedChoice(choice),
        repair: step && { ...step, detail: mask(step.detail), backup: mask(step.backup) },
      };
    });
  }

  private stepOf({ entry: { checked, reported } }: Choice): RepairStep | undefined {
    if (checked) return this.tasks.get(checked)?.step;
    return isBroken(reported) ? RELEASE_STEP : undefined;
  }

  private withOutcome(outcome: RepairStep["outcome"]): Task[] {
    return [...this.tasks.values()].filter(({ step }) => step.outcome === outcome);
  }
}

function reportedChoice({ entry: { reported }, edits }: Choice): ReportedObject {
  if (edits === undefined || edits.length === reported.drift.length) return reported;
  const others = reported.drift.length - edits.length;
  const notice =
    others === 1 ? "1 other finding is not selected, and stays" : `${others} other findings are not selected, and stay`;
  return { ...reported, drift: edits.map(({ finding }) => finding), notices: [...reported.notices, notice] };
}

function isBroken({ status }: ObjectResult): boolean {
  return status === "drifted" || status === "missing";
}

/** The same for the objects of one release, and for all those of no release. */
function releaseKeyOf({ target: { provenance } }: CheckedTarget): string {
  return JSON.stringify([provenance.server, provenance.release]);
}

function helmOwnersIn(checked: CheckedTarget[]): Map<string, HelmOwner | undefined> {
  return new Map([...groupBy(checked, releaseKeyOf)].map(([key, group]) => [key, helmOwnerAmong(group)]));
}

/** The other sources that declare the same object. Two repairs of it could each undo the other. */
function rivalsIn(checked: CheckedTarget[]): (one: CheckedTarget) => string[] {
  const keyOf = ({ declared, target }: CheckedTarget): string => target.cluster.server + keyOfObject(declared);
  const sourceOf = ({ target }: CheckedTarget) => (target.declaration.partial ? undefined : target.provenance.source);
  const byObject = groupBy(checked, keyOf);
  return (one) => {
    const sources = byObject.get(keyOf(one))?.flatMap((it) => sourceOf(it) ?? []) ?? [];
    return sourceOf(one) ? sources.filter((it) => it !== sourceOf(one)) : [];
  };
}

function rankOf({ target }: CheckedTarget): number {
  return TIERS.indexOf(tierOf(target.declaration.object));
}

function inWriteOrder(broken: CheckedTarget[]): CheckedTarget[] {
  const isPatch = ({ target }: CheckedTarget) => target.declaration.partial === true;
  // An object's own resource would remove a field that a Patch declares and a person edited, so the Patch goes first.
  return broken.toSorted((a, b) => rankOf(a) - rankOf(b) || Number(isPatch(b)) - Number(isPatch(a)));
}

/**
 * On the wrong cluster everything looks missing, and a repair would deploy the stack there.
 * @throws CommandError if a stack's objects were looked for in what may be the wrong cluster
 */
export function refuseWrongCluster({ unrecognized }: CheckedSource, backups: Backups): void {
  // An earlier repair may have deleted the only object that had its stored UID.
  const doubtful = unrecognized.find(({ uids, server }) => !backups.hasAny(uids, server));
  if (doubtful === undefined) return;
  throw new CommandError(
    `${describeUnrecognized(doubtful)}, so it may be the wrong cluster. Nothing was changed. ` +
      "Check --kubeconfig and --context. If the objects are truly gone or rebuilt, run pulumi up --refresh.",
  );
}
