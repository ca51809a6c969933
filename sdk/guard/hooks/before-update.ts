import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../../check/checker";
import { ClusterError, isOvertaken, messageOf } from "../../cluster/errors";
import { certainDrift, Judged } from "../../drift/judge/verdict";
import { isCrd } from "../../kube/kinds";
import { describeRef, refOf, textAt } from "../../kube/object";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";
import type { Handler } from "../../pulumi/hooks";
import { readProps } from "../../pulumi/props";
import { patchOwnership } from "../../repair/patch";
import { loadStackSecrets, reportDrift } from "../log";
import { deleted } from "../messages";
import { patchBeforeUpdate, patchToKeepOwners } from "../plan/patch";
import type { Plan } from "../plan/situation";
import { guardRun } from "../run";
import { reasonToStop } from "../stops";
import type { Subject } from "../subject";
import { waitForCrdStatus } from "./wait-for-crd";

const ATTEMPTS = 5;

interface Update {
  subject: Subject;
  checker: Checker;
  plan: Plan;
  /** The program's changes that the hook makes itself. */
  inPlace: readonly Judged<"pending">[];
  /** Of the object that the plan was made for. */
  uid: string | undefined;
}

/**
 * Reads the object again, and repairs it in one conditional patch. So a repair that is cut short has either happened or
 * not, and the provider's apply that follows finds the spec as it should be.
 */
export function updateHandler({ subject, checker, plan, inPlace, uid }: Update): Handler {
  const { declaration, shown } = subject;
  return async ({ oldOutputs }) => {
    if (pulumi.runtime.isDryRun()) return;
    // No stored UID has shown that the guard found the same object to import as the provider.
    if (subject.isImport && textAt((await readProps(oldOutputs ?? {})).values, "metadata", "uid") !== uid) return;

    for (let attempt = 1; ; attempt++) {
      const checked = await checker.check(declaration, { fresh: true });
      const { result, verdict } = checked;
      const settings = guardRun().settings();
      if (settings.mode === "warn" && (result.status === "error" || result.status === "missing")) return;
      if (result.error) throw new Error(`${describeRef(shown)} could not be checked: ${result.error}`);
      if (result.status === "missing") throw new Error(`${deleted(shown)} Run pulumi up again.`);
      if (verdict === undefined) return;

      const found = { ...checked, verdict, result: { ...result, ...shown } };
      const drift = certainDrift(verdict);
      await reportDrift(drift, found, checker);
      const reason = reasonToStop(drift, found, settings);
      if (reason) throw new Error(reason);
      const situation = subject.situation(found);
      const body = patchBeforeUpdate(situation, plan, inPlace);
      if (body.length === 0) return;
      try {
        const { cluster } = checker;
        const patched = await cluster.patch(refOf(verdict.live), { type: "json", body, fieldManager: PULUMI_UPDATER });
        await patchOwnership(cluster, patched, PULUMI_UPDATER, (current) => patchToKeepOwners(situation, current));
        if (isCrd(patched)) await waitForCrdStatus(cluster, patched);
        return;
      } catch (error) {
        // Someone wrote in between, or the answer was lost. Either way the next read tells.
        const again = isOvertaken(error) || (error instanceof ClusterError && error.uncertain);
        if (!again || attempt === ATTEMPTS) {
          await loadStackSecrets(checker);
          throw new Error(`${describeRef(shown)} could not be repaired: ${checked.redactor.text(messageOf(error))}`, {
            cause: error,
          });
        }
        await sleep(50 * attempt);
      }
    }
  };
}
