import { AsyncResource } from "node:async_hooks";
import { refOfId } from "../../kube/pulumi-provider";
import { registeredState } from "../../pulumi/stack-state";
import { withNameMasked } from "../../secrets/redactor";
import { sayOnce } from "../log";
import { deleted } from "../messages";
import type { GuardedResource } from "../resource";
import { guardRun } from "../run";

/** In `warn` mode no step is planned and no hook runs, so only the end of the run tells a deleted object from a new one. */
export function warnAtExitIfDeleted(resource: GuardedResource): void {
  const { absent } = guardRun();
  if (absent.push(resource) > 1) return;
  process.once(
    "beforeExit",
    AsyncResource.bind(() => void Promise.allSettled(absent.map(warnIfDeleted))),
  );
}

async function warnIfDeleted(resource: GuardedResource): Promise<void> {
  const { id } = await registeredState(resource.urn);
  if (typeof id !== "string" || id === "") return;
  const ref = refOfId(resource.object, id);
  const live = await (await resource.cluster())?.get(ref);
  if (live === undefined || live.metadata.deletionTimestamp)
    sayOnce("warn", `drift: ${deleted(withNameMasked(ref, resource.secrets))}`);
}
