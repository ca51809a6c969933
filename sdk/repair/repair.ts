import type { Checked, Checker } from "../check/checker";
import type { Declaration } from "../check/declaration";
import { ClusterError, type Cluster } from "../cluster/cluster";
import { codeOf, hasStatus, isOvertaken, messageOf } from "../cluster/errors";
import type { Judged, Verdict } from "../drift/judge/verdict";
import { disownCopiesPatch } from "../drift/repair/owners";
import { planRepair, type RepairPlan } from "../drift/repair/plan";
import { isUnselected, keyOfEdit, Selection } from "../drift/repair/selection";
import { refOf, type KubeObject } from "../kube/object";
import { Schema } from "../kube/schema";
import type { Backups } from "./backups";
import { createByApply, createObject, lacksPrerequisite, tryCreate } from "./create";
import { awaitDeletion } from "./deletion";
import { patchObject, patchOwnership, settleOwners } from "./patch";
import { needsReplacement, tryPatch } from "./preflight";
import { effectsOfReplacing, refusalToReplace } from "./replacement";
import { creationOf, fieldManagerFor, withApplier, type WriterHints } from "./writer";

/** What is to be done about one object, or what came of it. `detail` has no secret. */
export interface RepairStep {
  action?: "patch" | "create" | "replace";
  outcome: "planned" | "repaired" | "refused" | "failed";
  detail?: string;
  /** The file that has the object that was deleted. */
  backup?: string;
}

export interface RepairOptions extends WriterHints {
  /** Gives a checker that remembers no earlier read. */
  newChecker(): Checker;
  /** The kinds that may be replaced beside Pod. Without it, nothing may be. */
  replaceable?: readonly string[];
  /** Where a replaced object is saved. `pulumi up` saves none. */
  backups?: Backups;
  /**
   * The part of the verdict's drift to undo.
   * @default all of it
   */
  only?: readonly Judged<"drift">[];
}

const ATTEMPTS = 5;
const DELETION_SECONDS = 60;

/** The repair of one object that is drifted or missing. Neither step rejects: a failure is an outcome. */
export class Repair {
  private action: RepairStep["action"];
  private backup?: string;
  private isDeleted = false;
  private isWritten = false;
  private readonly selection?: Selection;
  private readonly checked: Checked;

  constructor(
    private readonly cluster: Cluster,
    private readonly declaration: Declaration,
    checked: Checked,
    private readonly options: RepairOptions,
  ) {
    const { verdict, schema = Schema.NONE } = checked;
    this.selection = verdict && options.only && new Selection(verdict, options.only, schema);
    this.checked = this.narrowed(checked);
  }

  /**
   * Chooses the action, and has the server try it in a dry run.
   * @param followsCreation an earlier step creates an object that this one may need
   */
  async plan(followsCreation: boolean): Promise<RepairStep> {
    const { verdict, result } = this.checked;
    try {
      return await (verdict && result.status === "drifted" ? this.planChange(verdict) : this.planCreation());
    } catch (error) {
      if (this.action === "create" && followsCreation && lacksPrerequisite(error)) return this.step("planned");
      const failure = this.failure(error, this.checked);
      const kept = hasStatus(error, 422) ? (verdict?.drift.filter(isUnselected) ?? []) : [];
      if (kept.length === 0) return failure;
      return { ...failure, detail: `${failure.detail} It may have to be undone together with ${this.pathsOf(kept)}.` };
    }
  }

  /** Carries out a step that was `planned`, and checks the result. */
  async carryOut(): Promise<RepairStep> {
    let current = this.checked;
    for (let attempt = 1; ; attempt++) {
      let mayBeWritten: boolean;
      try {
        const { origin } = this.declaration;
        if (origin.kind === "release" && !(await origin.isCurrent()))
          return this.step("refused", "its release has changed since the plan was made. Run the repair again.");
        await this.write(current);
        this.isWritten = true;
        return this.outcomeOf(await this.recheck());
      } catch (error) {
        // After a conflict or a lost answer, only a new read can tell what is left to do.
        mayBeWritten = error instanceof ClusterError && error.uncertain;
        if (!(isOvertaken(error) || mayBeWritten) || attempt === ATTEMPTS) return this.failure(error, current);
      }
      const before = current;
      current = await this.recheck();
      if (!hasWorkLeft(current)) return mayBeWritten ? this.finish(before, current) : this.outcomeOf(current);
      if (!this.isAsPlanned(current)) {
        return this.step("refused", "it was changed after the plan was made. Run the repair again to see how.");
      }
    }
  }

  hasWritten(): boolean {
    return this.isWritten;
  }

  private async planCreation(): Promise<RepairStep> {
    if (this.declaration.partial)
      return this.step("refused", "the stack only patches this object, so cannot create it.");
    const { origin } = this.declaration;
    if (origin.kind === "release" && origin.frozen) return this.step("refused", `${origin.frozen}.`);
    this.action = "create";
    const { object, fieldManager } = this.creation();
    await tryCreate(this.cluster, object, fieldManager);
    const effects = [
      this.checked.live ? "The old one must finish its deletion first." : [],
      origin.kind === "release" && origin.hooks.length > 0 ? "What a hook wrote into the old one is not put back." : [],
    ];
    return this.step("planned", effects.flat().join(" ") || undefined);
  }

  private async planChange(verdict: Verdict): Promise<RepairStep> {
    const plan = this.planOf(verdict);
    const { live } = verdict;
    if (plan.repaired.length === 0) return this.step("refused", `${selectedOf(verdict)[0]?.unrepairable}.`);
    this.action = "patch";
    const kept = plan.left.filter(isUnselected);
    if (!(await needsReplacement(this.cluster, live, plan))) {
      const answer = kept.length > 0 ? await tryPatch(this.cluster, live, plan) : undefined;
      const lost = (answer && this.selection?.lostIn(answer)) ?? [];
      if (lost.length === 0) return this.step("planned");
      return this.step("refused", `the server would also undo ${this.pathsOf(lost)}. Select that too.`);
    }

    this.action = "replace";
    const refusal = refusalToReplace({
      declaration: this.declaration,
      verdict,
      plan,
      replaceable: this.options.replaceable,
      unselectedPaths: kept.length > 0 ? this.pathsOf(kept) : undefined,
    });
    if (refusal !== undefined) return this.step("refused", refusal);
    await tryCreate(this.cluster, this.creation().object, plan.fieldManager);
    return this.step("planned", effectsOfReplacing(verdict));
  }

  private async write({ live, verdict }: Checked): Promise<void> {
    if (this.action === "patch" && verdict) {
      return this.settle(verdict, await patchObject(this.cluster, verdict, this.planOf(verdict)));
    }
    const { object, fieldManager, applies } = this.creation();
    if (this.action === "replace" && live && !live.metadata.deletionTimestamp) {
      // The plan may have waited long for an answer, and a policy or an earlier step may have come in between.
      await tryCreate(this.cluster, object, fieldManager);
      this.backup = this.save(live);
      this.isDeleted = true;
      const { uid, resourceVersion } = live.metadata;
      await this.cluster.delete(refOf(live), { uid, resourceVersion });
    }
    if (live && !(await awaitDeletion(this.cluster, live, DELETION_SECONDS))) {
      throw new Error("the old object is still being deleted. Run the repair again when it is gone.");
    }
    await (applies ? createByApply : createObject)(this.cluster, object, fieldManager);
  }

  /** @param verdict from before the patch */
  private async settle(verdict: Verdict, patched: KubeObject): Promise<void> {
    const { origin } = this.declaration;
    const plan = this.planOf(verdict);
    const settled = await settleOwners(
      this.cluster,
      withApplier(this.declaration, verdict, this.options),
      plan,
      patched,
    );
    if (origin.kind !== "release") return;
    const deployer = { manager: plan.fieldManager, operation: origin.applies ? "Apply" : "Update" };
    await patchOwnership(this.cluster, settled, plan.fieldManager, (it) => disownCopiesPatch(verdict, deployer, it));
  }

  /** A patch whose answer was lost has been made, but what follows it has not. */
  private async finish({ verdict }: Checked, current: Checked): Promise<RepairStep> {
    const { live } = current;
    try {
      if (this.action === "patch" && verdict && live && live.metadata.uid === verdict.live.metadata.uid)
        await this.settle(verdict, live);
      return this.outcomeOf(current);
    } catch (error) {
      return this.failure(error, current);
    }
  }

  private creation(): ReturnType<typeof creationOf> {
    return creationOf(this.declaration, this.checked, this.options);
  }

  private save(live: KubeObject): string | undefined {
    const { backups } = this.options;
    try {
      return backups?.save(live, this.cluster.server);
    } catch (error) {
      throw new Error(`Cannot save the old object in ${backups?.directory} (${codeOf(error)}), so it was not deleted.`);
    }
  }

  /** Whether the object, read again, has only the drift that the user agreed to undo. A deletion needs all of it. */
  private isAsPlanned(current: Checked): boolean {
    if (current.result.status === "missing") return this.action === "create" || this.isDeleted;
    const planned = new Set(selectedOf(this.checked.verdict).map(keyOfEdit));
    const now = this.action === "patch" ? selectedOf(current.verdict) : (current.verdict?.drift ?? []);
    return (
      current.live?.metadata.uid === this.checked.live?.metadata.uid &&
      now.every((found) => planned.has(keyOfEdit(found))) &&
      (this.action === "patch" || now.length === selectedOf(this.checked.verdict).length)
    );
  }

  private planOf(verdict: Verdict): RepairPlan {
    return { ...planRepair(verdict), fieldManager: fieldManagerFor(this.declaration, verdict, this.options) };
  }

  private async recheck(): Promise<Checked> {
    return this.narrowed(await this.options.newChecker().check(this.declaration, { fresh: true }));
  }

  private narrowed(checked: Checked): Checked {
    return checked.verdict && this.selection
      ? { ...checked, verdict: this.selection.narrow(checked.verdict) }
      : checked;
  }

  private pathsOf(edits: readonly Judged[], { redactor } = this.checked): string {
    return [...new Set(edits.map((it) => redactor.path(it)))].sort().join(", ");
  }

  private outcomeOf(current: Checked): RepairStep {
    const { result, verdict } = current;
    if (result.status === "error") return this.step("failed", `the result could not be checked: ${result.error}`);
    if (result.status === "missing") return this.step("failed", "it is missing again.");
    const left = selectedOf(verdict);
    if (left.length === 0) return this.step("repaired");
    const paths = this.pathsOf(left, current);
    return left.every(({ unrepairable }) => unrepairable)
      ? this.step("refused", `the rest was undone, but no repair touches ${paths}.`)
      : this.step(
          "failed",
          `it still differs after the write, at ${paths}. A webhook or a controller may be the cause.`,
        );
  }

  private failure(error: unknown, current: Checked): RepairStep {
    const message = messageOf(error);
    return this.step("failed", current.redactor.text(this.checked.redactor.text(message)));
  }

  private step(outcome: RepairStep["outcome"], detail?: string): RepairStep {
    return { action: this.action, outcome, detail, backup: this.backup };
  }
}

function selectedOf(verdict: Verdict | undefined): Judged<"drift">[] {
  return verdict?.drift.filter((judged) => !isUnselected(judged)) ?? [];
}

function hasWorkLeft({ result, verdict }: Checked): boolean {
  return result.status === "missing" || selectedOf(verdict).some(({ unrepairable }) => !unrepairable);
}
