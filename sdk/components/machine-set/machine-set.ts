import * as pulumi from "@pulumi/pulumi";
import type { MachineSetArgs } from "./args";
import { clusterApiSet } from "./cluster-api";
import { openShiftSet } from "./openshift";
import { preparePool } from "./pool";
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

    const children = zoneSets(pool).map((set) => {
      const options = { ...set.options, ...checks };
      return pool.args.api === "openshift"
        ? { main: openShiftSet(pool, set, options), infrastructure: undefined }
        : clusterApiSet(pool, set, options);
    });

    this.names = pulumi.all(children.map(({ main }) => main.metadata.name));
    this.templateNames = pulumi.all(
      children.flatMap(({ infrastructure }) => (infrastructure ? [infrastructure.metadata.name] : [])),
    );
    this.resolved = pool.machine;
    this.sources = pool.sources;
    this.registerOutputs({
      names: this.names,
      templateNames: this.templateNames,
      resolved: this.resolved,
      sources: this.sources,
    });
  }
}
