import * as pulumi from "@pulumi/pulumi";
import { describeRef } from "../../kube/object";
import type { Handler } from "../../pulumi/hooks";
import { escapeText } from "../../report/escape";
import { stopHandler } from "../hooks/stop";
import { sayOnce } from "../log";
import { guardRun } from "../run";
import { repairRelease } from "./repair";
import type { GuardedRelease, ReleaseItem } from "./review";
import type { ReleaseStep } from "./stash";

// What a run does about a release's findings, which depends on whether it also upgrades the release. Only the provider
// knows that, so a hook on the Release tells the one on its Stash.

export interface ReleasePlan {
  /** Absent if there is nothing to plan. */
  step?: ReleaseStep;
  /** Runs if the program upgrades the release. */
  beforeUpgrade?: Handler;
}

/** In the mode `fail`. An upgrade would overwrite some of the edits, so it is refused too. */
export function planFailure(items: readonly ReleaseItem[]): ReleasePlan {
  const stop = stopHandler(stopsOf(items).join("\n"));
  return { step: { drift: shown(items), handler: stop }, beforeUpgrade: stop };
}

/** @param warnOfResets warns of what an upgrade undoes */
export function planRelease(
  guarded: GuardedRelease,
  items: readonly ReleaseItem[],
  warnOfResets?: Handler,
): ReleasePlan {
  const { entry } = guarded.release;
  const [mode, stops] = [guardRun().mode(), stopsOf(items)];
  if (mode === "fail" && stops.length > 0) return planFailure(items);
  if (items.length === 0) return { beforeUpgrade: warnOfResets };

  let isUpgraded = false;
  const beforeUpgrade: Handler = async (args) => {
    isUpgraded = true;
    if (entry.status === "drifted")
      sayOnce(
        "warn",
        `${describeRef(entry)}: this run upgrades it with the program's inputs. Do not roll back after it.`,
      );
    await warnOfResets?.(args);
  };
  if (mode !== "repair") return { beforeUpgrade };

  // A repair follows an upgrade, so that an edit which the program has taken over is not undone for a moment. But the
  // drift may be why the last upgrade failed.
  const isFirst = entry.status === "pending" && stops.length === 0;
  const handler: Handler = async (args) => {
    // The upgrade is the program's change, and may settle what would stop the run. The repair then looks again.
    if (stops.length > 0 && !isUpgraded) return stopHandler(stops.join("\n"))(args);
    if (pulumi.runtime.isDryRun()) {
      for (const stop of stops) sayOnce("warn", `Unless the upgrade settles this, the run stops after it. ${stop}`);
      return;
    }
    const repairs = items.filter(({ object, needsUpgrade }) => object && (isUpgraded || !needsUpgrade));
    const failures = repairs.length > 0 ? await repairRelease(guarded, repairs) : [];
    if (failures.length > 0 && !isFirst) throw new Error(failures.join("\n"));
    for (const failure of failures) sayOnce("warn", failure);
  };
  return { step: { drift: shown(items), handler, isFirst }, beforeUpgrade };
}

function stopsOf(items: readonly ReleaseItem[]): string[] {
  return items.flatMap(({ stop }) => stop ?? []);
}

function shown(items: readonly ReleaseItem[]): ReleaseStep["drift"] {
  return items.map((item) => [escapeText(describeRef(item.ref)), item.shown]);
}
