import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import { isFields, type Fields } from "../../kube/object";
import { derive, mergeMaps, pick, type StringMap } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { clusterOf, currentRun, warnOn } from "../../pulumi/run";
import { SecretSet } from "../../secrets/secret-set";
import { checkArguments } from "../common/arguments";
import { providerOf } from "../common/children";
import type { CommonMachineArgs } from "./args";
import { HARDWARE_FIELDS, statedHardware, type Sources } from "./merge-hardware";
import { infraLabel } from "./render-fields";
import { resolveWithSources, type MachineSpec, type ResolvedMachine } from "./resolve";
import { storedSets, type StoredSet } from "./stored-pool";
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
  stored: Promise<StoredSet[]>;
  cluster(): Promise<Cluster | undefined>;
  /** A message with the subject before it, and no secret in it. */
  shown(message: string): Promise<string>;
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
  // Arguments that turn out to be invalid fail the children.
  const settled = resolveOutputs(args).catch(() => ({ known: undefined, secrets: [] }));
  const shown = async (message: string) =>
    `${subject}: ${currentRun().secrets.mask(message, SecretSet.ofValues((await settled).secrets))}`;
  void settled.then(({ known }) => {
    for (const warning of isFields(known) ? warningsFor(known) : []) {
      void shown(warning).then((text) => warnOn(parent, text));
    }
  });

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
    stored: storedSets(parent).catch(() => []),
    cluster: () => clusterOf(providerOf(parent)),
    shown,
  };
}
