import * as pulumi from "@pulumi/pulumi";
import { isFields, type Fields } from "../../kube/object";
import { derive, mergeMaps, pick, type StringMap } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { warnOn } from "../../pulumi/run";
import { SecretSet } from "../../secrets/secret-set";
import { checkArguments } from "../common/arguments";
import type { CommonMachineArgs } from "./args";
import { HARDWARE_FIELDS, statedHardware, type Sources } from "./merge-hardware";
import { infraLabel } from "./render-fields";
import { resolveWithSources, type MachineSpec, type ResolvedMachine } from "./resolve";
import { machineCheck, type ComponentKind } from "./validate";
import { warningsFor } from "./warnings";

/** A component's checked arguments, and what every child needs from them. */
export interface Pool<Args extends CommonMachineArgs = CommonMachineArgs> {
  parent: pulumi.ComponentResource;
  componentName: string;
  /** Such as `MachineSet "workers"`. */
  subject: string;
  args: Args;
  name: pulumi.Input<string>;
  clusterName: pulumi.Input<string>;
  nodeLabels: StringMap;
  machine: pulumi.Output<ResolvedMachine>;
  sources: pulumi.Output<Sources>;
}

/** It waits only for what shapes an instance, so that an unknown size or label does not plan a new template. */
function resolve(args: CommonMachineArgs) {
  const { nodeType, vmImage, clusterHardware, hardware } = args;
  const inputs = pulumi.output({
    cluster: {
      hardware: pick(args.cluster, "hardware"),
      defaultHardwareSpec: pick(args.cluster, "defaultHardwareSpec"),
    },
    version: { vmImages: pick(args.version, "vmImages") },
    machine: { nodeType, vmImage, clusterHardware },
    stated: { hardware, ...Object.fromEntries(HARDWARE_FIELDS.map((key) => [key, args[key]])) } as Fields,
  });
  return inputs.apply(({ cluster, version, machine, stated }) =>
    resolveWithSources({ cluster, version, machine: { ...machine, hardware: statedHardware(stated) } as MachineSpec }),
  );
}

/** Checks the arguments, logs the warnings and resolves the machine. */
export function preparePool<Args extends CommonMachineArgs>(
  parent: pulumi.ComponentResource,
  kind: ComponentKind,
  componentName: string,
  given: Args,
): Pool<Args> {
  const subject = `${kind} ${JSON.stringify(componentName)}`;
  const args = checkArguments(subject, given, machineCheck(kind, componentName));
  void resolveOutputs(args).then(
    ({ known, secrets }) => {
      for (const warning of isFields(known) ? warningsFor(known) : []) {
        void warnOn(parent, `${subject}: ${SecretSet.ofValues(secrets).mask(warning)}`);
      }
    },
    // Arguments that turn out to be invalid fail the children.
    () => undefined,
  );

  const resolved = resolve(args);
  return {
    parent,
    componentName,
    subject,
    args,
    name: args.name ?? componentName,
    clusterName: pick(args.cluster, "name"),
    nodeLabels: mergeMaps(derive(args.infra, infraLabel), args.nodeLabels),
    machine: resolved.apply(({ machine }) => machine),
    sources: resolved.apply(({ sources }) => sources),
  };
}
