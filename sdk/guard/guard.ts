import * as pulumi from "@pulumi/pulumi";
import { validateSettings } from "../config/validate";
import type { Settings } from "../drift/settings";
import { isFields } from "../kube/object";
import { Problems } from "../validation/problems";
import { guardStack } from "./install";
import { reasonSettingsAreLate } from "./late-settings";
import { guardRun } from "./run";

export interface GuardOptions extends Settings {
  /**
   * A file with more of these options. Lists from both are joined, and any other option given here wins.
   * @default plumbline.yaml beside Pulumi.yaml, if there is one
   */
  configFile?: string;
}

/**
 * Checks every Kubernetes resource that is registered after this call against its cluster, in each preview and update.
 * An out-of-band change is reported, and planned as a change to that resource.
 *
 * Call it first in the program.
 */
export function guard(options: GuardOptions = {}): void {
  const problems = new Problems("guard()");
  const { configFile, ...rest } = isFields(options) ? options : { configFile: undefined };
  if (configFile !== undefined && typeof configFile !== "string")
    problems.invalid("configFile", configFile, "Give a path.");
  const settings = validateSettings(isFields(options) ? rest : options, problems);
  problems.throwIfAny();
  const run = guardRun();
  run.addSettings(settings, configFile as string | undefined);
  // A misspelt PLUMBLINE_MODE fails here too, once, and not in each resource.
  const tooLate = reasonSettingsAreLate(run.repairs, run.settings(), run.now);
  if (tooLate) throw new pulumi.RunError(tooLate);
  guardStack();
}
