import type * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../cluster/errors";
import { boundHook, type Handler } from "../../pulumi/hooks";
import { currentRun } from "../../pulumi/run";
import { escapeLines } from "../../report/escape";
import type { Pool } from "./pool";

/** A hook whose error names the component, and has none of its secrets. */
export function machineHook(pool: Pool, handler: Handler, options?: pulumi.ResourceHookOptions): pulumi.ResourceHook {
  const safely: Handler = (args) =>
    handler(args).catch(async (error: unknown) => {
      throw new Error(escapeLines(await pool.shown(messageOf(error))));
    });
  return boundHook(currentRun().hooks.nameFor("machines"), safely, options);
}
