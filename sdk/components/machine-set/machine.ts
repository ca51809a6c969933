import * as pulumi from "@pulumi/pulumi";
import type { MachineArgs } from "./args";
import { clusterApiMachine } from "./cluster-api";
import { openShiftMachine } from "./openshift";
import { preparePool } from "./pool";
import { warnOfChange } from "./preview-checks";
import type { ResolvedMachine } from "./resolve";
import { updateChecks } from "./update-hook";

/** One node, completed from its cluster's version and defaults, for Cluster API or OpenShift. */
export class Machine extends pulumi.ComponentResource {
  /** The Machine's name. */
  readonly name: pulumi.Output<string>;
  /** The machine's image, hardware and cluster hardware. */
  readonly resolved: pulumi.Output<ResolvedMachine>;
  /** For the path of each resolved value, the path of the input that gave it. */
  readonly sources: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: MachineArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:Machine", name, {}, opts);
    const pool = preparePool(this, "Machine", name, args);

    const machine =
      pool.args.api === "openshift"
        ? openShiftMachine(pool, updateChecks(pool, "Machine"))
        : clusterApiMachine(pool).main;

    this.name = machine.resource.metadata.name;
    this.resolved = pool.machine;
    this.sources = pool.sources;
    const outputs = { name: this.name, resolved: this.resolved, sources: this.sources };
    // An inline program and a plugin would not wait for the warnings otherwise.
    this.registerOutputs(warnOfChange(pool, [machine], [args, opts?.dependsOn]).then(() => outputs));
  }
}
