import type { Checker } from "../check/checker";
import { dryRunCreate } from "../check/evidence";
import { isPod } from "../drift/kinds";
import { PATCH_FORCE } from "../drift/marks";
import { field } from "../drift/object";
import { mayReplace } from "../drift/repair";
import type { Judged } from "../drift/verdict";
import { report } from "./log";
import { objectionTo, replacementNotAllowed, replacementRejected } from "./objections";
import type { Findings } from "./plan";
import { currentMode, currentSettings } from "./runtime";
import type { Subject } from "./subject";
import { needsReplacement } from "./trials";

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
  if (subject.partial || !mayReplace(live, settings.allowReplace)) throw new Objection(replacementNotAllowed(result));
  const dryRun = findings.dryRun ?? (await dryRunCreate(checker.cluster, verdict.declared, live));
  if ("rejection" in dryRun && dryRun.rejection)
    throw new Objection(replacementRejected(result, redactor.text(dryRun.rejection)));
  return true;
}
