import * as pulumi from "@pulumi/pulumi";
import { adviceOn } from "../check/advice";
import type { Checker } from "../check/checker";
import { certainDrift, Judged } from "../drift/judge/verdict";
import { describeRef, field, leavesOf, refOf } from "../kube/object";
import { formatLocation } from "../kube/path";
import { PATCH_FORCE } from "../kube/pulumi-provider";
import { currentRun } from "../pulumi/run";
import { escapeText } from "../report/escape";
import { warnOfAdoptedEdits } from "./adopted-edits";
import { updateHandler } from "./hooks/before-update";
import { stopHandler } from "./hooks/stop";
import { loadStackSecrets, reportDrift, sayOnce } from "./log";
import * as messages from "./messages";
import { overruledEdits, sortDifferences, type Sorted } from "./plan/differences";
import { planStop, planStored } from "./plan/plan";
import type { DryRunAnswers, LiveValue, Plan, Situation } from "./plan/situation";
import { applyWouldFail, imagesInPlace, mustReplace } from "./preflight";
import { isCreators } from "./provider/creation";
import { WITHOUT_DRY_RUN } from "./provider/previews";
import { isTakenOver } from "./provider/takeover";
import type { CheckedLiveObject, ChildGuarding, Guarded, GuardedResource } from "./resource";
import { reviewReplacement } from "./review-replacement";
import { guardRun } from "./run";
import { reasonToStop } from "./stops";
import type { Subject } from "./subject";

// Between reading an object and planning it: says what was found, and asks the dry runs that a plan needs.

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
  const answers: DryRunAnswers = { needsNewObject, inPlace };
  const plan = planStored(situation, sorted, answers);
  const refusal =
    plan.step === "replace" ? await reviewReplacement(subject.resource, found, answers, cluster) : undefined;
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
  const drift = subject.isImport ? verdict.drift : certainDrift(verdict);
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
  return reasonToStop(drift, found, settings);
}

function isOverwrittenByController(judged: Judged): boolean {
  return judged.is === "explained" && judged.cause === "controller" && judged.change === "changed";
}

/** Pulumi prints and stores a resource's inputs, so a live value that goes into them must be marked if it is secret. */
async function pastedSecretsIn({ liveValues = [] }: Plan, checker: Checker): Promise<LiveValue[]> {
  const withText = liveValues.filter(({ live }) => typeof live === "string" || typeof live === "object");
  if (withText.length > 0) await loadStackSecrets(checker);
  const { secrets } = currentRun();
  return withText.filter(({ live }) => leavesOf(live).some(([, text]) => secrets.occursIn(text)));
}
