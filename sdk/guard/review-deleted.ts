import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../check/checker";
import { creationHandler } from "./hooks/create-again";
import { sayOnce } from "./log";
import * as messages from "./messages";
import { isEdit, sortDifferences } from "./plan/differences";
import { planStored } from "./plan/plan";
import { planReplaced } from "./plan/replaced";
import type { Plan, Situation } from "./plan/situation";
import type { Guarded, GuardedResource } from "./resource";
import { stopAt } from "./review";
import { guardRun } from "./run";
import { reasonToLeaveDeleted } from "./stops";
import type { Subject } from "./subject";

// An object that the stack has and the cluster lacks. A person may have deleted it, or else the engine in this very run:
// it deletes the dependents of a replaced resource before they are registered, and runs no update hook for them.

/** @param isCreated for a patch: its object is a Helm release's, whose repair creates it */
export async function reviewDeleted(subject: Subject, checker: Checker, isCreated = false): Promise<Guarded> {
  const { resource, shown } = subject;
  const situation = subject.situationInState("deleted", await checker.schemaOf(shown));
  const isLeft = await staysDeleted(subject, isCreated);
  const stop = isLeft ? undefined : reasonToLeaveDeleted(shown, guardRun().settings());
  if (stop) {
    reportDeletion(subject);
    return stopAt(situation, stop);
  }

  const plan = isLeft ? planWithoutRepair(resource, situation) : planStored(situation, sortDifferences(situation));
  const creates = !isLeft && !resource.partial;
  // The hook runs only if it was not the engine, so in doubt the report is left to it.
  const mayBeEngine = !pulumi.runtime.isDryRun() && (guardRun().replaces || hasDependencies(resource));
  const hookReports = mayBeEngine && creates && plan.step === "create again";
  if (!hookReports) reportDeletion(subject);
  return {
    // An earlier run may have deleted it for a replacement, and stopped there.
    plan: { ...plan, deleteBeforeReplace: Boolean(resource.object.metadata.name) && !resource.partial },
    handlers: { beforeUpdate: creates ? creationHandler(subject, plan, checker) : undefined },
  };
}

async function staysDeleted({ resource, stored }: Subject, isCreated: boolean): Promise<boolean> {
  const mode = guardRun().mode();
  if (mode !== "repair" || !resource.partial) return mode === "warn";
  // A patch has too little to create its object from. The object's own resource may, if this stack has it.
  return !isCreated && !(await guardRun().state())?.isShared(stored.outputs);
}

/**
 * The engine creates again what it has deleted itself. An edit that a refresh has stored must not be kept then, or it
 * would go into the new object as Pulumi's own value.
 */
function planWithoutRepair(resource: GuardedResource, situation: Situation): Plan {
  const sorted = sortDifferences(situation);
  const engineCreates = guardRun().hasReplaced() && hasDependencies(resource) && !resource.partial;
  return engineCreates && sorted.kept.some(isEdit)
    ? planReplaced(situation, sorted, {})
    : planStored({ ...situation, object: "not read" }, sorted);
}

function reportDeletion({ shown }: Subject): void {
  if (guardRun().hasReplaced()) sayOnce("info", messages.goneInThisRun(shown));
  else sayOnce("warn", `drift: ${messages.deleted(shown)}`);
}

/** A transform's `dependsOn` also has the resources whose outputs are among the inputs. */
function hasDependencies({ opts }: GuardedResource): boolean {
  return [opts.dependsOn ?? []].flat().length > 0;
}
