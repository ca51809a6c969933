import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../../check/checker";
import type { Declaration } from "../../check/declaration";
import { hasStatus } from "../../cluster/errors";
import { compare, DEFAULT } from "../../drift/compare/compare";
import { normalize } from "../../drift/declaration";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { conditionalPatch, planRepair } from "../../drift/repair/plan";
import { isCrd, isPod } from "../../kube/kinds";
import { describeRef, isKubeObject, refOf, withValueAt, type KubeObject } from "../../kube/object";
import { formatPath } from "../../kube/path";
import { PULUMI_UPDATER, refOfId } from "../../kube/pulumi-provider";
import type { Handler } from "../../pulumi/hooks";
import { readProps } from "../../pulumi/props";
import { withNameMasked } from "../../secrets/redactor";
import { loadStackSecrets, reportDrift } from "../log";
import { deleted, reasonToStop } from "../messages";
import type { RegistrationPlan } from "../plan/registration";
import { guardRun } from "../run";
import { protectFromTakeover } from "./takeover";
import { waitForCrdStatus } from "./wait-for-crd";

const ATTEMPTS = 5;

export interface Update {
  checker: Checker;
  declaration: Declaration;
  plan: RegistrationPlan;
  /** The name that the transform took the object to have, if it found one. */
  name?: string;
  /** The paths of the program's changes that the hook makes itself. */
  inPlace?: readonly string[];
}

/**
 * Runs only when the engine plans an update, and so knows what a transform cannot: that the stack has this resource,
 * under which name, and with which inputs. It repairs in one conditional patch, so a repair that is cut short has
 * either happened or not, and the provider's apply that follows finds the spec as it should be.
 */
export function updateHandler(update: Update): Handler {
  const { checker, declaration } = update;
  return async ({ id, oldInputs }) => {
    const ref = refOfId(declaration.object, id);
    // A new namespace or name is a replacement, so the ID differs only where an auto-name was not, or wrongly, found.
    const isExpected = ref.name === update.name;
    const object = { ...declaration.object, metadata: { ...declaration.object.metadata, name: ref.name } };
    const shown = withNameMasked(ref, declaration.secrets);
    const stored = (await readProps(oldInputs ?? {})).values;

    for (let attempt = 1; ; attempt++) {
      const checked = await checker.check({ ...declaration, object }, { fresh: true });
      const { result, verdict } = checked;
      const settings = guardRun().settings();
      const { mode } = settings;
      if (mode === "warn" && (result.status === "error" || result.status === "missing")) return;
      if (result.error) throw new Error(`${describeRef(shown)} could not be checked: ${result.error}`);
      if (result.status === "missing") throw new Error(deleted(shown));
      if (verdict === undefined) return;

      const drift = await confirmed(verdict, checked.history !== undefined, stored, checker);
      await reportDrift(drift, { ...checked, result: { ...result, ...shown } }, checker);
      const reason = reasonToStop(drift, shown, settings, checked.redactor);
      if (reason) throw new Error(reason);
      if (pulumi.runtime.isDryRun() || declaration.partial) return;
      try {
        await write(update, verdict, mode === "repair" && (isExpected || update.name === undefined));
        return;
      } catch (error) {
        // Someone wrote in between, or the answer was lost. Either way the next read tells.
        const again =
          hasStatus(error, 409) || (error instanceof Error && "uncertain" in error && error.uncertain === true);
        if (!again || attempt === ATTEMPTS) {
          await loadStackSecrets(checker);
          throw new Error(`${describeRef(shown)} could not be repaired: ${checked.redactor.text(String(error))}`, {
            cause: error,
          });
        }
        await sleep(50 * attempt);
      }
    }
  };
}

/**
 * Tells drift from a change to the program where no fingerprint does. The hook has the stored inputs: if the live
 * object still matches them at a place, it is the program that has changed there.
 */
async function confirmed(
  { live, drift }: Verdict,
  hasFingerprint: boolean,
  stored: unknown,
  checker: Checker,
): Promise<Judged<"drift">[]> {
  const isSure = ({ change, maybePending }: Judged<"drift">): boolean =>
    change === "added" || (hasFingerprint && !maybePending);
  if (!isKubeObject(stored) || drift.every(isSure)) return drift;
  const before = compare(normalize(stored, []).declared, live, await checker.schemaOf(live)).filter(
    ({ change }) => change !== "added",
  );
  const places = before.map(({ path }) => formatPath(path));
  const differedBefore = ({ path }: Judged<"drift">): boolean =>
    path.some((_, depth) => places.includes(formatPath(path.slice(0, depth + 1))));
  return drift
    .filter((judged) => isSure(judged) || differedBefore(judged))
    .map((judged) => ({ ...judged, maybePending: false }));
}

async function write({ checker, plan, inPlace = [] }: Update, verdict: Verdict, repairs: boolean): Promise<void> {
  const { live, pending, explained } = verdict;
  const drift = repairs ? verdict.drift : [];
  const repairing = drift.some(({ unrepairable }) => !unrepairable);
  // The program's own changes go in the same write, so that there is one rollout.
  const changes = pending.filter(
    ({ certain, path }) => inPlace.includes(formatPath(path)) || (repairing && certain && !isPod(live)),
  );
  const repair = planRepair({ ...verdict, drift }, changes);
  const staying = [
    ...explained.filter(
      ({ equivalence, cause }) => equivalence !== DEFAULT && cause !== "nothing" && cause !== "bookkeeping",
    ),
    ...(repairs ? repair.left : verdict.drift),
  ];
  // The annotations say that the program is deployed. Unless this patch makes that true, the provider's apply sets
  // them.
  const annotations =
    repair.patch.length > 0 && changes.length === pending.length ? Object.entries(plan.annotations) : [];
  const annotated = annotations.reduce<KubeObject>(
    (rest, [key, value]) => withValueAt(rest, ["metadata", "annotations", key], value),
    repair.restored,
  );
  const { managedFields } = live.metadata;
  const body = conditionalPatch(
    live,
    withValueAt(annotated, ["metadata", "managedFields"], managedFields && protectFromTakeover(managedFields, staying)),
  );
  if (body.length === 0) return;
  const patched = await checker.cluster.patch(refOf(live), { type: "json", body, fieldManager: PULUMI_UPDATER });
  if (isCrd(live)) await waitForCrdStatus(checker.cluster, patched);
}
