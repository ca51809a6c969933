import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { mayReplace } from "../../drift/repair/plan";
import { refOfId } from "../../pulumi/hooks";
import { registeredState } from "../../pulumi/urns";
import { sayOnce, withShownName } from "../log";
import { deleted } from "../messages";
import type { GuardedResource } from "../resource";
import { currentMode, currentSettings, perRun } from "../run";
import { UNKNOWN_TOKEN, type GuardAnnotations } from "./annotations";
import { planReplacement } from "./existing";
import type { RegistrationPlan } from "./registration";
import { mayHaveInterruptedReplacement, planWithoutRead } from "./without-read";

/**
 * The step for an object that is not there. A new one is simply created. A deleted one gets an update, which the hook
 * stops, or a replacement.
 * @param surely false when it may exist under another name or API version
 */
export function planAbsent(resource: GuardedResource, own: GuardAnnotations, surely: boolean, withHook: (step: RegistrationPlan) => RegistrationPlan): RegistrationPlan {
  const mode = currentMode();
  if (mode === "warn") {
    warnAtEndIfDeleted(resource);
    return planWithoutRead(resource, own);
  }
  // Nothing tells the transform which token the state has, so only chance gives a different one. An update plan would
  // refuse a token that differs between preview and update, unless the preview left it open.
  const planned = pulumi.runtime.isDryRun() && /^(true|1)$/i.test(process.env.PULUMI_EXPERIMENTAL ?? "");
  const token = { [own.tokenKey]: planned ? UNKNOWN_TOKEN : `create-${randomBytes(6).toString("hex")}` };
  const replaces =
    surely && !resource.partial && mode === "repair" && mayReplace(resource.object, currentSettings().allowReplace);
  if (replaces) return planReplacement(own, token);
  const deleteBeforeReplace = mayHaveInterruptedReplacement(resource, own);
  return withHook({ annotations: { ...own.onEveryWrite, ...token }, ignoredAnnotations: [], deleteBeforeReplace });
}

const absentees = perRun(() => {
  const resources: GuardedResource[] = [];
  process.once(
    "beforeExit",
    AsyncResource.bind(() => void Promise.allSettled(resources.map(warnIfDeleted))),
  );
  return resources;
});

/** With no step planned no hook runs, so only the end of the run tells a deleted object from a new one. */
function warnAtEndIfDeleted(resource: GuardedResource): void {
  absentees().push(resource);
}

async function warnIfDeleted(resource: GuardedResource): Promise<void> {
  const { id } = await registeredState(resource.urn);
  if (typeof id !== "string" || id === "") return;
  const ref = refOfId(resource.object, id);
  const live = await (await resource.cluster())?.get(ref);
  if (live === undefined || live.metadata.deletionTimestamp)
    sayOnce("warn", `drift: ${deleted(withShownName(ref, resource))}`);
}
