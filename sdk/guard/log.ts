import type { Checked, Checker } from "../check/checker";
import { findingOf } from "../check/results";
import type { Judged } from "../drift/judge/verdict";
import { describeRelease, type ReleaseId } from "../kube/helm";
import { describeRef, type Location, type ObjectRef } from "../kube/object";
import { currentRun } from "../pulumi/run";
import { describeFinding } from "../report/finding";
import { withNameMasked } from "../secrets/redactor";
import { guardRun } from "./run";

export function sayOnce(level: "info" | "warn" | "error", message: string, topic?: string): void {
  currentRun().log.once(level, message, topic);
}

/** Makes the run's secrets those of the whole stack. Without `guard()`, the program's plain Secrets are never read. */
export async function loadStackSecrets(checker: Checker): Promise<void> {
  const run = guardRun();
  const live = run.guardsStack ? { snapshot: checker.snapshot, storage: run.storageOf(checker.cluster) } : undefined;
  await run.stackSecrets.load(await run.state(), live);
}

/** Warns of each finding, once. */
export async function reportDrift(
  drift: readonly Judged<"drift">[],
  checked: Checked,
  checker: Checker,
  release?: ReleaseId,
): Promise<void> {
  if (drift.length > 0) await loadStackSecrets(checker);
  const object = describeRef(checked.result) + (release ? ` (release ${describeRelease(release)})` : "");
  for (const finding of drift.map((judged) => findingOf(judged, checked.redactor))) {
    const topic = JSON.stringify([object, finding.path, finding.live, finding.at]);
    sayOnce("warn", `drift in ${object}: ${describeFinding(finding)}`, topic);
  }
}

/** `Deployment shop/web`, without a name that is secret. */
export function describeShown(ref: ObjectRef, { secrets }: { secrets?: readonly Location[] }): string {
  return describeRef(withNameMasked(ref, secrets));
}
