import { newChecker, type CheckAllOptions, type CheckedSource } from "../check/check-all";
import { reportedTarget, type CheckedTarget, type ReportedObject, type Source } from "../check/target";
import type { ObjectResult } from "../drift/result";
import { tierOf, TIERS } from "../kube/creation-order";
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

/** The repairs of all of a source's objects. Nothing is written before `carryOut`. */
export class SourceRepair {
  private constructor(
    private readonly source: Source,
    private readonly checked: CheckedTarget[],
    /** In the order of the writes. */
    private readonly tasks: Map<CheckedTarget, Task>,
  ) {}

  /** @throws CommandError if a stack's objects were looked for in what may be the wrong cluster */
  static async plan(source: Source, found: CheckedSource, options: RepairAllOptions): Promise<SourceRepair> {
    refuseWrongCluster(found, options.backups);
    const broken = inWriteOrder(found.checked.filter(({ result }) => isBroken(result)));
    const firstMissing = broken.find(({ result }) => result.status === "missing");
    const helmOwners = helmOwnersIn(found.checked);
    const tasks = broken.map(async (checked): Promise<[CheckedTarget, Task]> => {
      const { cluster, declaration } = checked.target;
      const repair = new Repair(cluster, declaration, checked, {
        newChecker: () => newChecker(cluster, source, options),
        replaceable: options.replaceable,
        backups: options.backups,
        deployer: options.deployers?.[0],
        helm: helmOwners.get(groupOf(checked)),
      });
      const followsCreation = firstMissing !== undefined && rankOf(firstMissing) < rankOf(checked);
      return [checked, { repair, step: await repair.plan(followsCreation) }];
    });
    return new SourceRepair(source, found.checked, new Map(await Promise.all(tasks)));
  }

  count(outcome: RepairStep["outcome"]): number {
    const releases = outcome === "refused" ? this.source.decided.filter(isBroken) : [];
    return this.withOutcome(outcome).length + releases.length;
  }

  /** One at a time, so that an interruption leaves at most one object half done, and at most one Pod is down. */
  async carryOut(onStart?: (number: number, total: number) => void): Promise<void> {
    const planned = this.withOutcome("planned");
    for (const [index, task] of planned.entries()) {
      onStart?.(index + 1, planned.length);
      task.step = await task.repair.carryOut();
    }
  }

  /** Every object of the source, masked and in no order. */
  objects(): RepairedObject[] {
    const objects = this.checked.map((each): RepairedObject => {
      const step = this.tasks.get(each)?.step;
      const names = secretNames(each.result, each.target.declaration.secrets);
      const mask = (text?: string) => text && names.mask(text);
      return {
        ...reportedTarget(each),
        repair: step && { ...step, detail: mask(step.detail), backup: mask(step.backup) },
      };
    });
    const decided = this.source.decided.map((it) => (isBroken(it) ? { ...it, repair: RELEASE_STEP } : it));
    return [...decided, ...objects];
  }

  private withOutcome(outcome: RepairStep["outcome"]): Task[] {
    return [...this.tasks.values()].filter(({ step }) => step.outcome === outcome);
  }
}

function isBroken({ status }: ObjectResult): boolean {
  return status === "drifted" || status === "missing";
}

/** The same for the objects of one release, and for all those of no release. */
function groupOf({ target: { provenance } }: CheckedTarget): string {
  return JSON.stringify([provenance.server, provenance.release]);
}

function helmOwnersIn(checked: CheckedTarget[]): Map<string, HelmOwner | undefined> {
  const groups = new Map<string, CheckedTarget[]>();
  for (const each of checked) {
    const group = groups.get(groupOf(each)) ?? [];
    group.push(each);
    groups.set(groupOf(each), group);
  }
  return new Map([...groups].map(([key, group]) => [key, helmOwnerAmong(group)]));
}

function rankOf({ target }: CheckedTarget): number {
  return TIERS.indexOf(tierOf(target.declaration.object));
}

function inWriteOrder(broken: CheckedTarget[]): CheckedTarget[] {
  const isPatch = ({ target }: CheckedTarget) => target.declaration.partial === true;
  // An object's own resource would remove a field that a Patch declares and a person edited, so the Patch goes first.
  return broken.toSorted((a, b) => rankOf(a) - rankOf(b) || Number(isPatch(b)) - Number(isPatch(a)));
}

/** On the wrong cluster everything looks missing, and a repair would deploy the stack there. */
function refuseWrongCluster({ checked, unrecognizedServers }: CheckedSource, backups: Backups): void {
  const uids = checked.flatMap(({ target }) => target.uid ?? []);
  // An earlier repair may have deleted the only object that had its stored UID.
  const server = unrecognizedServers.find((each) => !backups.hasAny(uids, each));
  if (server === undefined) return;
  throw new CommandError(
    `No object on ${server} has the UID that the stack stored, so it may be the wrong cluster. Nothing was changed. ` +
      "Check --kubeconfig and --context. If the objects are truly gone or rebuilt, run pulumi up --refresh.",
  );
}
