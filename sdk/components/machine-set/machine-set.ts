import * as pulumi from "@pulumi/pulumi";
import type { MachineSetArgs } from "./args";
import { clusterApiSet } from "./cluster-api";
import { availabilityGate, shrinkLast } from "./gate";
import type { MachineChild } from "./machine-child";
import { openShiftSet } from "./openshift";
import { refuseTakenName } from "./pending-deletes";
import { preparePool } from "./pool";
import { warnOfChange } from "./preview-checks";
import type { ResolvedMachine } from "./resolve";
import { updateChecks } from "./update-hook";
import { zoneSets } from "./zone-set";

/** A pool of nodes, completed from its cluster's version and defaults, for Cluster API or OpenShift. */
export class MachineSet extends pulumi.ComponentResource {
  /** The names of the MachineDeployments, or of OpenShift's MachineSets, in the order of `zones`. */
  readonly names: pulumi.Output<string[]>;
  /** The names of the current AWSMachineTemplates, in the same order. OpenShift has none. */
  readonly templateNames: pulumi.Output<string[]>;
  /** The image, hardware and cluster hardware of the pool's machines. */
  readonly resolved: pulumi.Output<ResolvedMachine>;
  /** For the path of each resolved value, the path of the input that gave it. */
  readonly sources: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: MachineSetArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:MachineSet", name, {}, opts);
    const pool = preparePool(this, "MachineSet", name, args);
    const checks = updateChecks(pool, "MachineSet");
    const sets = zoneSets(pool);
    const inOrder = shrinkLast(pool, sets, () => mains);

    const children = sets.map((set) => {
      // A retained set is never deleted, so going back to it is safe.
      const refusal = opts?.retainOnDelete ? {} : refuseTakenName(pool, set);
      const options = [inOrder(set), refusal, checks].reduce(pulumi.mergeOptions, set.options);
      return pool.args.api === "openshift"
        ? { main: openShiftSet(pool, set, options), infrastructure: undefined }
        : clusterApiSet(pool, set, options);
    });
    const mains: MachineChild[] = children.map(({ main }) => main);
    const available = pool.args.waitForMachines && availabilityGate(pool, mains);
    const warned = warnOfChange(pool, mains, [args, opts?.dependsOn]);

    this.names = pulumi.all(mains.map(({ resource }) => resource.metadata.name));
    this.templateNames = pulumi.all(
      children.flatMap(({ infrastructure }) => (infrastructure ? [infrastructure.resource.metadata.name] : [])),
    );
    this.resolved = pool.machine;
    this.sources = pool.sources;
    const { names, templateNames, resolved, sources } = this;
    // An inline program and a plugin would not wait for these otherwise.
    this.registerOutputs(Promise.all([available, warned]).then(() => ({ names, templateNames, resolved, sources })));
  }
}
