import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../cluster/cluster";
import { computedIn, remembered } from "../kube/lookup";
import { escapeLines } from "../report/escape";
import { SecretSet } from "../secrets/secret-set";
import { Aliases } from "./aliases";
import { Hooks } from "./hooks";
import { Log } from "./log";
import { Providers } from "./providers";
import { SecretInputs } from "./secret-inputs";

/** Everything that lasts for one run of a program. The Automation API runs a program several times in one process. */
export class Run {
  /** Every secret that the run has met. They are masked in what is said about any object. */
  readonly secrets = new SecretSet();
  readonly secretInputs = new SecretInputs();
  readonly providers = new Providers();
  readonly aliases = new Aliases();
  readonly log = new Log();
  readonly hooks = new Hooks(this.log);
  private readonly parts = new Map<unknown, unknown>();

  /** The state of a layer above this one, such as the guard's, made when it is first needed. */
  part<T>(Part: new () => T): T {
    return computedIn(this.parts, Part, () => new Part()) as T;
  }
}

const runOf = remembered<object, Run>(() => new Run());
const NO_ENGINE = {};

export function currentRun(): Run {
  return runOf(pulumi.runtime.getMonitor() ?? NO_ENGINE);
}

/** Whether the program runs under `pulumi.runtime.setMocks`, or with no engine at all. */
export function isMocked(): boolean {
  const monitor = pulumi.runtime.getMonitor();
  return monitor === undefined || "mocks" in monitor;
}

/** A provider's cluster. Undefined under mocks, when it renders files, and in a preview that does not know it yet. */
export async function clusterOf(provider: pulumi.ProviderResource | undefined): Promise<Cluster | undefined> {
  if (isMocked()) return undefined;
  const destination = await currentRun().providers.destinationOf(provider);
  return destination.is === "cluster" ? destination.connect() : undefined;
}

/** A component's warning, without the run's secrets. */
export function warnOn(component: pulumi.Resource, message: string): Promise<void> {
  return pulumi.log.warn(escapeLines(currentRun().secrets.mask(message)), component);
}
