import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../check/checker";
import type { Cluster } from "../cluster/cluster";
import type { Judged } from "../drift/judge/verdict";
import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { mayReplace } from "../drift/repair/plan";
import { PATCH_FORCE } from "../drift/stored/annotations";
import { isPod } from "../kube/kinds";
import { describeRef, field } from "../kube/object";
import { report, sayOnce } from "./log";
import { newPodRefused, newPodRefusedNow, objectionTo, replacementNotAllowed, replacementRejected } from "./messages";
import type { Findings } from "./plan/existing";
import { needsReplacement, refusalOfNew } from "./preflight";
import type { Subject } from "./resource";
import { currentMode, currentSettings } from "./run";

const ATTEMPTS = 5;
const PAUSE_MS = 1000;

/** A reason to stop the run, as opposed to a failure to look. */
export class Objection extends Error {}

/** An import with `patchForce` says that the object is about to change hands, so its differences are the point. */
export function takesOver({ opts, object }: Subject, { history, verdict }: Findings): boolean {
  const isOurs = history !== undefined || verdict.writers.some(({ role }) => role === "deployer");
  return Boolean(opts.import) && !isOurs && field(object.metadata.annotations, PATCH_FORCE) === "true";
}

/** Reports the drift, and stops the run where it must. Resolves to whether the object is to be replaced. */
export async function review(subject: Subject, findings: Findings, checker: Checker): Promise<boolean> {
  const { verdict, history, result, redactor } = findings;
  const { live, writers } = verdict;
  const [mode, settings] = [currentMode(), currentSettings()];
  if (verdict.drift.length === 0) return false;
  const replace = mode === "repair" && (await needsReplacement(findings, checker.cluster));

  // Without a record of its deployment, the object may be one that the stack is only about to take on. The hook can tell.
  const mayBeNew = history === undefined && (subject.partial || !writers.some(({ role }) => role === "deployer"));
  const isSure = ({ maybePending, unrepairable }: Judged<"drift">): boolean => {
    if (mode === "warn" || replace || unrepairable || subject.opts.import) return true;
    // The provider may replace a Pod on its own account, and then no hook runs.
    return !maybePending && (!mayBeNew || isPod(live));
  };
  const sure = verdict.drift.filter(isSure);
  report(sure, findings);
  const objection = objectionTo(sure, result, mode, settings, redactor);
  if (objection) throw new Objection(objection);
  if (!replace) return false;
  const loss = lossByReplacement(live);
  if (subject.partial || !mayReplace(live, settings.allowReplace)) {
    throw new Objection(replacementNotAllowed(result, loss));
  }
  const refusal = await refusalOfNew(findings, checker.cluster);
  if (refusal) throw new Objection(replacementRejected(result, refusal));
  if (loss) sayOnce("warn", `${describeRef(result)} is replaced to repair it. ${loss}`);
  return true;
}

/**
 * Stops an update before it deletes a Pod whose successor the server would refuse. A preview only warns, since the same
 * run may yet create what the new Pod lacks, such as its ServiceAccount.
 */
export async function vetNewPod(findings: Findings, cluster: Cluster): Promise<void> {
  const stops = !pulumi.runtime.isDryRun() && currentMode() !== "warn";
  for (let attempt = 1; ; attempt++) {
    const refusal = await refusalOfNew(findings, cluster);
    if (!refusal) return;
    if (!stops) return sayOnce("warn", newPodRefusedNow(findings.result, refusal));
    if (attempt === ATTEMPTS) throw new Objection(newPodRefused(findings.result, refusal));
    await sleep(PAUSE_MS);
  }
}
