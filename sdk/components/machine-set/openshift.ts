import * as pulumi from "@pulumi/pulumi";
import { derive, fromEntriesOf, mergeMaps, pick } from "../../pulumi/inputs";
import type { MachineArgs, MachineSetArgs } from "./args";
import { fieldByField, providerConfigSources, taintByTaint } from "./field-sources";
import { KEYS } from "./keys";
import { machineChild, type MachineChild } from "./machine-child";
import { KINDS } from "./manifests";
import type { Pool } from "./pool";
import { awsProviderConfig } from "./render-aws";
import { openShiftRole, openShiftTaint } from "./render-fields";
import type { ZoneSet } from "./zone-set";

function metadataOf({ args, clusterName }: Pool) {
  return {
    namespace: derive(args.namespace, (namespace) => namespace ?? "openshift-machine-api"),
    labels: mergeMaps(args.labels, { [KEYS.openshift.cluster]: clusterName }),
  };
}

function roleLabels({ args: { nodeType, infra } }: Pool) {
  return pulumi.output({ nodeType, infra }).apply(openShiftRole);
}

function machineSpec({ args, machine, nodeLabels }: Pool, zone: pulumi.Input<string> | undefined) {
  const userData = pick(args.bootstrap, "dataSecretName");
  const value = pulumi
    .output({ instance: { machine, zone, providerSpec: args.providerSpec }, userData })
    .apply(({ instance, userData }) => awsProviderConfig(instance, userData));
  return {
    metadata: fromEntriesOf([nodeLabels], ([labels]) => labels && { labels }),
    taints: taintByTaint(args.taints, openShiftTaint),
    providerSpec: { value: fieldByField(value, providerConfigSources(args, zone), args.providerSpec) },
  };
}

export function openShiftSet(
  pool: Pool<MachineSetArgs>,
  set: ZoneSet,
  options: pulumi.CustomResourceOptions,
): MachineChild {
  const annotations = mergeMaps(pool.args.annotations, set.autoscalerAnnotations);
  return machineChild(
    pool,
    set.childName,
    {
      ...KINDS.openShiftSet,
      metadata: { name: set.name, ...metadataOf(pool), annotations },
      spec: {
        replicas: set.replicas,
        deletePolicy: pool.args.deletePolicy,
        selector: { matchLabels: set.selector },
        template: {
          metadata: { labels: mergeMaps(roleLabels(pool), set.selector) },
          spec: machineSpec(pool, set.zone),
        },
      },
    },
    options,
  );
}

export function openShiftMachine(pool: Pool<MachineArgs>, options: pulumi.CustomResourceOptions): MachineChild {
  const { namespace, labels } = metadataOf(pool);
  return machineChild(
    pool,
    pool.componentName,
    {
      ...KINDS.openShiftMachine,
      metadata: {
        name: pool.name,
        namespace,
        labels: mergeMaps(roleLabels(pool), labels),
        annotations: pool.args.annotations,
      },
      spec: machineSpec(pool, pool.args.zone),
    },
    options,
  );
}
