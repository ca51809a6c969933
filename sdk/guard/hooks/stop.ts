import * as pulumi from "@pulumi/pulumi";
import { boundHook, type Handler } from "../../pulumi/hooks";
import { failAtEnd } from "../../pulumi/host";
import { currentRun } from "../../pulumi/run";
import { escapeLines } from "../../report/escape";
import { sayOnce } from "../log";

/** Refuses an update. A preview goes on, so that it lists every reason to stop, and fails at its end. */
export function stopHandler(reason: string): Handler {
  return async () => {
    if (pulumi.runtime.isDryRun() && failAtEnd()) sayOnce("error", reason);
    else throw new Error(reason);
  };
}

/** Refuses a create. The guard's own `beforeCreate` hook will not do, since it does not run in a preview. */
export function creationStop(urn: string, reason: string): pulumi.ResourceHook {
  const stop = async (args: pulumi.ResourceHookArgs) => {
    await stopHandler(escapeLines(reason))(args);
    await currentRun().log.flush();
  };
  return boundHook(`plumbline-limits-${urn}`, stop, { onDryRun: true });
}
