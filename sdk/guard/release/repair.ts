import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../../check/checker";
import type { Declaration } from "../../check/declaration";
import { identityOf } from "../../helm/manifest";
import { readRelease, type Release } from "../../helm/release";
import { isByPulumi } from "../../helm/revision";
import { Storage } from "../../helm/storage";
import { tierOf, TIERS } from "../../kube/creation-order";
import { describeRef } from "../../kube/object";
import type { Handler } from "../../pulumi/hooks";
import { Repair } from "../../repair/repair";
import { reportDrift } from "../log";
import { reasonToLeaveDeleted, reasonToStop, repairCommand } from "../messages";
import { guardRun } from "../run";
import type { GuardedRelease } from "./review";

/**
 * Repairs the objects that the plan has named. It reads the release again, since the same run may have upgraded it.
 * @param planned for each object's identity, whether the plan has announced its replacement
 */
export function repairHandler(
  { release, stored, checker, options }: GuardedRelease,
  planned: ReadonlyMap<string, boolean>,
): Handler {
  return async () => {
    if (pulumi.runtime.isDryRun()) return;
    const storage = new Storage(checker.cluster);
    const now = await readRelease(
      stored,
      await storage.historyOf(stored, stored.driver),
      storage,
      options,
      stored.secrets,
    );
    if (now.entry.error) throw new Error(`${describeRef(now.entry)} could not be repaired: ${now.entry.error}`);
    const { newest } = now;
    if (!newest || !(newest.uid === release.newest?.uid || isByPulumi(newest)))
      throw new Error(`${describeRef(now.entry)} was changed outside Pulumi during this run. Run pulumi up again.`);

    const rankOf = ({ object }: Declaration): number => TIERS.indexOf(tierOf(object));
    const objects = now.declarations.filter(({ object }) => planned.has(identityOf(object)));
    const failures: string[] = [];
    for (const declaration of objects.sort((a, b) => rankOf(a) - rankOf(b))) {
      const failure = await repairObject(
        declaration,
        planned.get(identityOf(declaration.object)) === true,
        now,
        checker,
      );
      if (failure) failures.push(failure);
    }
    if (failures.length > 0) throw new Error(failures.join("\n"));
  };
}

/** Resolves to why it is not repaired, if that must fail the run. */
async function repairObject(declaration: Declaration, replaces: boolean, release: Release, checker: Checker) {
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

  const replaceable = replaces ? (settings.allowReplace ?? []) : undefined;
  const repair = new Repair(checker.cluster, declaration, checked, { newChecker: () => checker, replaceable });
  // Objects come in the order of creation, so one that is missing may wait for a CRD that was made a moment ago.
  const plan = await repair.plan(true);
  if (plan.action === "replace" && !replaces) return failure("it now needs replacing. Run pulumi up again.");
  if (plan.outcome !== "planned") return failure(plan.detail);
  const { outcome, detail } = await repair.carryOut();
  // The drift that no repair touches has had its warning.
  return outcome === "repaired" || (repair.hasWritten() && outcome === "refused") ? undefined : failure(detail);
}
