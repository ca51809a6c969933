import type { Checker } from "../../check/checker";
import type { Declaration } from "../../check/declaration";
import { readRelease, type Release } from "../../helm/release";
import { isByPulumi } from "../../helm/revision";
import { Storage } from "../../helm/storage";
import { tierOf, TIERS } from "../../kube/creation-order";
import { describeRef, keyOfObject } from "../../kube/object";
import { Repair } from "../../repair/repair";
import { reportDrift } from "../log";
import { repairCommand } from "../messages";
import { guardRun } from "../run";
import { reasonToLeaveDeleted, reasonToStop } from "../stops";
import type { GuardedRelease, ReleaseItem } from "./review";

/**
 * Repairs the objects that the plan has named. It reads the release again, since the same run may have upgraded it.
 * Resolves to the reasons why some are not repaired.
 */
export async function repairRelease(
  { release, stored, checker, options }: GuardedRelease,
  items: readonly ReleaseItem[],
): Promise<string[]> {
  const storage = new Storage(checker.cluster);
  const history = await storage.historyOf(stored, stored.driver);
  const now = await readRelease(stored, history, storage, options, stored.secrets);
  if (now.entry.error) return [`${describeRef(now.entry)} could not be repaired: ${now.entry.error}`];
  const { newest } = now;
  if (!newest || !(newest.uid === release.newest?.uid || isByPulumi(newest)))
    return [`${describeRef(now.entry)} was changed outside Pulumi during this run. Run pulumi up again.`];

  const planned = new Map(items.flatMap((it) => (it.object ? [[keyOfObject(it.object), it] as const] : [])));
  const rankOf = ({ object }: Declaration): number => TIERS.indexOf(tierOf(object));
  const failures: string[] = [];
  for (const declaration of now.declarations.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const item = planned.get(keyOfObject(declaration.object));
    const failure = item && (await repairObject(declaration, item, now, checker));
    if (failure) failures.push(failure);
  }
  return failures;
}

async function repairObject(declaration: Declaration, planned: ReleaseItem, release: Release, checker: Checker) {
  const checked = await checker.check(declaration, { fresh: true });
  const { result, verdict } = checked;
  const failure = (cause = ""): string => `${describeRef(result)} could not be repaired: ${cause}`;
  if (result.error) return failure(result.error);
  const settings = guardRun().settings();
  if (result.status === "missing") {
    const stop = reasonToLeaveDeleted(result, settings, repairCommand(release));
    if (stop) return stop;
  } else {
    if (!verdict) return undefined;
    await reportDrift(verdict.drift, checked, checker, release);
    const stop = reasonToStop(verdict.drift, { ...checked, verdict }, settings);
    if (stop || verdict.drift.every(({ unrepairable }) => unrepairable)) return stop;
  }

  const replaceable = planned.replaces ? (settings.allowReplace ?? []) : undefined;
  const repair = new Repair(checker.cluster, declaration, checked, { newChecker: () => checker, replaceable });
  // Objects come in the order of creation, so one that is missing may wait for a CRD that was made a moment ago.
  const plan = await repair.plan(true);
  if (plan.action === "replace" && !planned.replaces)
    return planned.stop ?? failure("it now needs replacing. Run pulumi up again.");
  if (plan.outcome !== "planned") return failure(plan.detail);
  const { outcome, detail } = await repair.carryOut();
  // The drift that no repair touches has had its warning.
  return outcome === "repaired" || (repair.hasWritten() && outcome === "refused") ? undefined : failure(detail);
}
