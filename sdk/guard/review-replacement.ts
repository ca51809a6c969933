import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../cluster/cluster";
import { certainDrift } from "../drift/judge/verdict";
import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { mayReplace } from "../drift/repair/plan";
import { isPod } from "../kube/kinds";
import { sayOnce } from "./log";
import * as messages from "./messages";
import type { DryRunAnswers } from "./plan/situation";
import { refusalOfReplacement } from "./preflight";
import type { CheckedLiveObject, GuardedResource } from "./resource";
import { guardRun } from "./run";

// An object is deleted only where that is allowed, and a Pod only while the server would take its successor.

const ATTEMPTS = 5;
const PAUSE_MS = 1000;

/** Warns of what goes with the old object. Resolves to why the run must stop instead, if it must. */
export async function reviewReplacement(
  resource: GuardedResource,
  found: CheckedLiveObject,
  { needsNewObject }: DryRunAnswers,
  cluster: Cluster,
): Promise<string | undefined> {
  return needsNewObject ? forRepair(resource, found, cluster) : forProgram(resource, found, cluster);
}

async function forRepair(
  { partial }: GuardedResource,
  found: CheckedLiveObject,
  cluster: Cluster,
): Promise<string | undefined> {
  const { result, verdict } = found;
  const controllers = verdict.drift.filter(({ spared }) => spared === "controller");
  if (controllers.length > 0) return messages.replacementUndoesController(controllers, found);
  warnOfSparedChanges(found);

  const loss = lossByReplacement(verdict.live);
  if (partial || !mayReplace(result, guardRun().settings().allowReplace))
    return messages.replacementNotAllowed(result, loss);
  const refusal = await refusalOfReplacement(found, cluster);
  if (refusal) return messages.replacementRejected(result, refusal);
  if (loss) sayOnce("warn", messages.replacedToRepair(result, loss));
  return undefined;
}

async function forProgram(
  { object }: GuardedResource,
  found: CheckedLiveObject,
  cluster: Cluster,
): Promise<string | undefined> {
  const { result, verdict } = found;
  if (guardRun().mode() !== "warn") warnOfSparedChanges(found);
  else if (certainDrift(verdict).length > 0) sayOnce("warn", messages.editsGoWithOld(result));
  return isPod(result) && object.metadata.name ? reviewNewPod(found, cluster) : undefined;
}

function warnOfSparedChanges({ result, verdict }: CheckedLiveObject): void {
  if (verdict.drift.some(({ spared }) => spared)) sayOnce("warn", messages.sparedChangesGoWithOld(result));
}

/** The same run may yet create what the new Pod lacks, such as its ServiceAccount. So a preview warns, and an update waits. */
async function reviewNewPod(found: CheckedLiveObject, cluster: Cluster): Promise<string | undefined> {
  let refusal = await refusalOfReplacement(found, cluster);
  if (pulumi.runtime.isDryRun() || guardRun().mode() === "warn") {
    if (refusal) sayOnce("warn", messages.newPodRefusedNow(found.result, refusal));
    return undefined;
  }
  for (let attempt = 1; refusal && attempt < ATTEMPTS; attempt++) {
    await sleep(PAUSE_MS);
    refusal = await refusalOfReplacement(found, cluster);
  }
  return refusal && messages.newPodRefused(found.result, refusal);
}
