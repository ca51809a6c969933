import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../check/checker";
import type { Judged } from "../drift/judge/verdict";
import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { mayReplace } from "../drift/repair/plan";
import { isPod } from "../kube/kinds";
import { describeRef, field } from "../kube/object";
import { PATCH_FORCE } from "../kube/pulumi-provider";
import { reportDrift, sayOnce } from "./log";
import { newPodRefused, newPodRefusedNow, reasonToStop, replacementNotAllowed, replacementRejected } from "./messages";
import type { CheckedLiveObject } from "./plan/existing";
import { mustReplace, refusalOfReplacement } from "./preflight";
import type { GuardedResource } from "./resource";
import { guardRun } from "./run";

const ATTEMPTS = 5;
const PAUSE_MS = 1000;

/** A reason to stop the run, as opposed to a failure to look. */
export class StopRun extends Error {}

/** An import with `patchForce` says that the object is about to change hands, so its differences are the point. */
export function takesOver({ opts, object }: GuardedResource, { history, verdict }: CheckedLiveObject): boolean {
  const isOurs = history !== undefined || verdict.managers.some(({ role }) => role === "deployer");
  return Boolean(opts.import) && !isOurs && field(object.metadata.annotations, PATCH_FORCE) === "true";
}

/** Reports the drift, and stops the run where it must. Resolves to whether the object is to be replaced. */
export async function review(resource: GuardedResource, found: CheckedLiveObject, checker: Checker): Promise<boolean> {
  const { verdict, history, result, redactor } = found;
  const { live, managers } = verdict;
  const settings = guardRun().settings();
  const { mode } = settings;
  if (verdict.drift.length === 0) return false;
  const replace = mode === "repair" && (await mustReplace(found, checker.cluster));

  // With no fingerprint and no Pulumi manager, the object may not be in the stack yet. Only the hook can tell.
  const mayBeNew = history === undefined && (resource.partial || !managers.some(({ role }) => role === "deployer"));
  const isSure = ({ maybePending, unrepairable }: Judged<"drift">): boolean => {
    if (mode === "warn" || replace || unrepairable || resource.opts.import) return true;
    // The provider may replace a Pod on its own account, and then no hook runs.
    return !maybePending && (!mayBeNew || isPod(live));
  };
  const sure = verdict.drift.filter(isSure);
  await reportDrift(sure, found, checker);
  const reason = reasonToStop(sure, result, settings, redactor);
  if (reason) throw new StopRun(reason);
  if (!replace) return false;
  const loss = lossByReplacement(live);
  if (resource.partial || !mayReplace(live, settings.allowReplace)) {
    throw new StopRun(replacementNotAllowed(result, loss));
  }
  const refusal = await refusalOfReplacement(found, checker.cluster);
  if (refusal) throw new StopRun(replacementRejected(result, refusal));
  if (loss) sayOnce("warn", `${describeRef(result)} is replaced to repair it. ${loss}`);
  return true;
}

/**
 * Stops an update before it deletes a Pod whose successor the server would refuse. A preview only warns, since the same
 * run may yet create what the new Pod lacks, such as its ServiceAccount.
 */
export async function checkNewPod(found: CheckedLiveObject, checker: Checker): Promise<void> {
  const stops = !pulumi.runtime.isDryRun() && guardRun().mode() !== "warn";
  for (let attempt = 1; ; attempt++) {
    const refusal = await refusalOfReplacement(found, checker.cluster);
    if (!refusal) return;
    if (!stops) return sayOnce("warn", newPodRefusedNow(found.result, refusal));
    if (attempt === ATTEMPTS) throw new StopRun(newPodRefused(found.result, refusal));
    await sleep(PAUSE_MS);
  }
}
