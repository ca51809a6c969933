import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { adviceOn } from "../check/advice";
import type { Checker } from "../check/checker";
import type { Judged } from "../drift/judge/verdict";
import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { mayReplace } from "../drift/repair/plan";
import { isPod } from "../kube/kinds";
import { describeRef, field, leavesOf, refOf } from "../kube/object";
import { formatLocation } from "../kube/path";
import { PATCH_FORCE } from "../kube/pulumi-provider";
import { currentRun } from "../pulumi/run";
import { escapeText } from "../report/escape";
import { warnOfAdoptedEdits } from "./adopted-edits";
import { updateHandler } from "./hooks/before-update";
import { creationHandler } from "./hooks/create-again";
import { stopHandler } from "./hooks/stop";
import { loadStackSecrets, reportDrift, sayOnce } from "./log";
import * as messages from "./messages";
import { isEdit, overruledEdits, sortDifferences, type Sorted } from "./plan/differences";
import { planStop, planStored } from "./plan/plan";
import { planReplaced } from "./plan/replaced";
import type { Findings, LiveValue, Plan, Situation } from "./plan/situation";
import { applyWouldFail, imagesInPlace, mustReplace, refusalOfReplacement } from "./preflight";
import { isCreators } from "./provider/creation";
import { WITHOUT_DRY_RUN } from "./provider/previews";
import { isTakenOver } from "./provider/takeover";
import type { CheckedLiveObject, ChildGuarding, Guarded, GuardedResource } from "./resource";
import { guardRun } from "./run";
import type { Subject } from "./subject";

// Between reading an object and planning it: says what was found, and asks the dry runs that a plan needs.

const ATTEMPTS = 5;
const PAUSE_MS = 1000;

/** An import with `patchForce` says that the object is about to change hands, so its differences are the point. */
export function takesOver({ object }: GuardedResource, { history, verdict }: CheckedLiveObject): boolean {
  const isOurs = history?.asAWhole !== undefined || verdict.managers.some(({ role }) => role === "deployer");
  return !isOurs && field(object.metadata.annotations, PATCH_FORCE) === "true";
}

export function stopAt(situation: Situation, reason: string): Guarded {
  return { plan: planStop(situation, sortDifferences(situation)), handlers: { beforeUpdate: stopHandler(reason) } };
}

export function reviewUnread(subject: Subject): Guarded {
  const situation = subject.situationInState("not read");
  return { plan: planStored(situation, sortDifferences(situation)) };
}

/** @param isCreated for a patch: its object is a Helm release's, whose repair creates it */
export async function reviewDeleted(subject: Subject, checker: Checker, isCreated = false): Promise<Guarded> {
  const { resource, shown, stored } = subject;
  const settings = guardRun().settings();
  const situation = subject.situationInState("deleted", await checker.schemaOf(shown));
  // A patch has too little to create its object from. Its owner may, if this stack has it.
  const hasOwner = async (): Promise<boolean> =>
    isCreated || (await guardRun().state())?.isShared(stored.outputs) === true;
  const isLeft = settings.mode === "warn" || (resource.partial && settings.mode === "repair" && !(await hasOwner()));
  const reason = isLeft ? undefined : messages.reasonToLeaveDeleted(shown, settings);
  const sorted = sortDifferences(situation);
  const hasDependencies = [resource.opts.dependsOn ?? []].flat().length > 0;
  // The engine creates again what it has deleted along with a replaced resource. An edit that a refresh has stored must
  // not be held then, or it would go into the new object as Pulumi's own value.
  const isEngines = guardRun().replaces && hasDependencies && !pulumi.runtime.isDryRun();
  const plan =
    isLeft && !resource.partial && isEngines && sorted.kept.some(isEdit)
      ? planReplaced(situation, sorted, {})
      : planStored({ ...situation, object: isLeft ? "not read" : "deleted" }, sorted);
  const creates = !isLeft && !resource.partial && !reason;
  // The engine deletes the dependents of a replaced resource before they are registered, and runs no update hook for
  // them. So where it may have been the engine, the report is left to that hook. A transform's `dependsOn` also has the
  // resources whose outputs are among the inputs.
  const mayBeEngine = guardRun().replaces || hasDependencies;
  const hookReports = !pulumi.runtime.isDryRun() && mayBeEngine && creates && plan.step === "create again";
  if (!hookReports) {
    if (guardRun().replaces && !pulumi.runtime.isDryRun()) sayOnce("info", messages.goneInThisRun(shown));
    else sayOnce("warn", `drift: ${messages.deleted(shown)}`);
  }
  if (reason) return stopAt(situation, reason);
  return {
    // An earlier run may have deleted it for a replacement, and stopped there.
    plan: { ...plan, deleteBeforeReplace: Boolean(resource.object.metadata.name) && !resource.partial },
    handlers: { beforeUpdate: creates ? creationHandler(subject, plan, checker) : undefined },
  };
}

export async function reviewLive(
  subject: Subject,
  found: CheckedLiveObject,
  checker: Checker,
  guarding: ChildGuarding,
): Promise<Guarded> {
  const { cluster } = checker;
  const situation = subject.situation(found);
  const sorted = sortDifferences(situation);
  const stop = await report(subject, found, sorted, checker);
  if (stop) return stopAt(situation, stop);

  const needsNewObject = sorted.undone.length > 0 && (await mustReplace(found, sorted.undone, cluster));
  const inPlace = guarding.imageInPlace && !needsNewObject ? await imagesInPlace(found, cluster) : [];
  const findings: Findings = { needsNewObject, inPlace };
  const plan = planStored(situation, sorted, findings);
  const refusal = plan.step === "replace" ? await reasonNotToReplace(subject, found, findings, checker) : undefined;
  if (refusal) return stopAt(situation, refusal);
  const { undone } = sorted;
  if (undone.length > 0) guardRun().repairs.push({ ref: refOf(found.verdict.live), shown: subject.shown, undone });

  const isForced = plan.step === "update" && PATCH_FORCE in plan.annotations;
  const skipsDryRun = isForced && pulumi.runtime.isDryRun() && (await applyWouldFail(found, cluster));
  // The engine also updates an unchanged object, if it was not ready.
  const needsHook =
    plan.step !== "same" || found.verdict.managers.some(({ entry }) => isTakenOver(entry) || isCreators(entry));
  return {
    plan: skipsDryRun ? { ...plan, previewInputs: { ...plan.previewInputs, ...WITHOUT_DRY_RUN } } : plan,
    pastedSecrets: await pastedSecretsIn(plan, checker),
    handlers: {
      beforeUpdate: needsHook
        ? updateHandler({ subject, checker, plan, inPlace, uid: found.verdict.live.metadata.uid })
        : undefined,
    },
  };
}

/** Warns of all that was found. Resolves to why the run must stop, if it must. */
async function report(
  subject: Subject,
  found: CheckedLiveObject,
  sorted: Sorted,
  checker: Checker,
): Promise<string | undefined> {
  const { verdict, history, result, redactor } = found;
  if (sorted.unknowns.length > 0) {
    const paths = sorted.unknowns.map(formatLocation).join(", ");
    sayOnce("info", `${describeRef(result)}: not checked for drift, since not known yet: ${paths}`);
  }
  // Whatever an import lacks, it is not the program that has changed.
  const drift = verdict.drift.filter(({ maybePending }) => !maybePending || subject.isImport);
  await reportDrift(drift, found, checker);
  for (const notice of adviceOn(verdict, result, redactor))
    sayOnce("warn", `${describeRef(result)}: ${escapeText(notice)}`);
  await warnOfAdoptedEdits(subject, found, checker);
  const isInDoubt = ({ declaredAt, path }: Judged): boolean => history?.(declaredAt, path) === "unknown";
  const overruled = overruledEdits(sorted).filter(isInDoubt);
  // Without a fingerprint every place is in doubt after a refresh, and a warning at each would tell nothing.
  const kept = history?.asAWhole === undefined ? [] : sorted.kept.filter(isOverwrittenByController).filter(isInDoubt);
  if (overruled.length + kept.length > 0) await loadStackSecrets(checker);
  const settings = guardRun().settings();
  const inDoubt = new Set(overruled);
  const contested = drift.filter((judged) => judged.spared && inDoubt.has(judged) && settings.mode === "repair");
  if (contested.length > 0) return messages.controllerOrProgram(contested, found);
  for (const edit of overruled) sayOnce("warn", messages.overruledUnsure(result, redactor.path(edit)));
  for (const work of kept) sayOnce("warn", messages.keptUnsure(result, redactor.path(work)));
  return messages.reasonToStop(drift, found, settings);
}

function isOverwrittenByController(judged: Judged): boolean {
  return judged.is === "explained" && judged.cause === "controller" && judged.change === "changed";
}

/** An object is deleted only where that is allowed, and a Pod only while the server would take its successor. */
async function reasonNotToReplace(
  { resource }: Subject,
  found: CheckedLiveObject,
  { needsNewObject }: Findings,
  { cluster }: Checker,
): Promise<string | undefined> {
  const { result, verdict } = found;
  const { mode, allowReplace } = guardRun().settings();
  const spared = verdict.drift.filter((judged) => judged.spared);
  const overwritten = spared.filter((judged) => judged.spared === "controller");
  if (needsNewObject && overwritten.length > 0) return messages.replacementUndoesController(overwritten, found);
  if (spared.length > 0 && mode !== "warn")
    sayOnce("warn", `${describeRef(result)} is replaced, so the changes that were to stay go with the old one.`);
  if (needsNewObject) {
    const loss = lossByReplacement(verdict.live);
    if (resource.partial || !mayReplace(result, allowReplace)) return messages.replacementNotAllowed(result, loss);
    const refusal = await refusalOfReplacement(found, cluster);
    if (!refusal && loss) sayOnce("warn", `${describeRef(result)} is replaced to repair it. ${loss}`);
    return refusal && messages.replacementRejected(result, refusal);
  }
  if (mode === "warn" && verdict.drift.some(({ maybePending }) => !maybePending))
    sayOnce(
      "warn",
      `${describeRef(result)} is replaced for a change to the program, and its edits go with the old one.`,
    );
  if (!isPod(result) || !resource.object.metadata.name) return undefined;

  // A preview only warns, since the same run may yet create what the new Pod lacks, such as its ServiceAccount.
  const stops = !pulumi.runtime.isDryRun() && mode !== "warn";
  for (let attempt = 1; ; attempt++) {
    const refusal = await refusalOfReplacement(found, cluster);
    if (refusal && !stops) sayOnce("warn", messages.newPodRefusedNow(result, refusal));
    if (!refusal || !stops) return undefined;
    if (attempt === ATTEMPTS) return messages.newPodRefused(result, refusal);
    await sleep(PAUSE_MS);
  }
}

/** Pulumi prints and stores a resource's inputs, so a live value that goes into them must be marked if it is secret. */
async function pastedSecretsIn({ liveValues = [] }: Plan, checker: Checker): Promise<LiveValue[]> {
  const withText = liveValues.filter(({ live }) => typeof live === "string" || typeof live === "object");
  if (withText.length > 0) await loadStackSecrets(checker);
  const { secrets } = currentRun();
  return withText.filter(({ live }) => leavesOf(live).some(([, text]) => secrets.occursIn(text)));
}
