import * as pulumi from "@pulumi/pulumi";
import { groupOf, type Fields } from "../../kube/object";
import { detached } from "../../pulumi/detached";
import { derive, mergeMaps, pick } from "../../pulumi/inputs";
import { checksum } from "../common/checksums";
import type { MachineArgs, MachineSetArgs } from "./args";
import { awsMachineSources, bootstrapSources, fieldByField, taintByTaint } from "./field-sources";
import { KEYS } from "./keys";
import { machineChild, type MachineChild } from "./machine-child";
import { KINDS } from "./manifests";
import { freeTemplateName } from "./pending-deletes";
import type { Pool } from "./pool";
import { awsMachineSpec } from "./render-aws";
import { clusterApiBootstrap, clusterApiTaint, kubernetesVersion, rollout, scaleFromZeroHints } from "./render-fields";
import type { ZoneSet } from "./zone-set";

const INFRASTRUCTURE = groupOf(KINDS.template);
const keys = KEYS["cluster-api"];

export interface ClusterApiChildren {
  main: MachineChild;
  infrastructure: MachineChild;
}

function instanceSpec({ machine, args }: Pool, zone: pulumi.Input<string> | undefined) {
  return pulumi.output({ machine, zone, providerSpec: args.providerSpec }).apply(awsMachineSpec);
}

/** A name is never secret: the engine shows it as the resource's ID. */
function nameByContent(prefix: pulumi.Input<string>, content: pulumi.Input<Fields>): pulumi.Output<string> {
  const hash = pulumi.output(content).apply((known) => checksum(known).slice(0, 10));
  return pulumi.interpolate`${prefix}-${pulumi.unsecret(detached(hash))}`;
}

/** The part of a Machine's spec that only takes effect on a new instance. */
function birthFields({ args, clusterName }: Pool, zone: pulumi.Input<string> | undefined, bootstrapKind: string) {
  const bootstrap = pulumi.output(args.bootstrap).apply((given) => clusterApiBootstrap(given, bootstrapKind));
  return {
    clusterName,
    version: pick(args.version, "version").apply(kubernetesVersion),
    failureDomain: zone,
    bootstrap: fieldByField(bootstrap, bootstrapSources(args)),
  };
}

/** A MachineDeployment and its AWSMachineTemplate. */
export function clusterApiSet(
  pool: Pool<MachineSetArgs>,
  set: ZoneSet,
  options: pulumi.CustomResourceOptions,
): ClusterApiChildren {
  const { args, clusterName, nodeLabels } = pool;
  const { namespace, taints } = args;
  const labels = mergeMaps(args.labels, { [keys.cluster]: clusterName });
  const spec = instanceSpec(pool, set.zone);
  const templateName = nameByContent(set.name, spec).apply((name) => freeTemplateName(pool, set, name));

  // A new name is a replacement, which the provider creates first. The old one goes after the deployment is repointed.
  const infrastructure = machineChild(
    pool,
    `${set.childName}-template`,
    {
      ...KINDS.template,
      metadata: { name: templateName, namespace, labels },
      spec: { template: { spec: fieldByField(spec, awsMachineSources(args, set.zone), args.providerSpec) } },
    },
    { retainOnDelete: args.keepOldTemplates },
  );

  const patterns = pick(args.cluster, "additionalSyncMachineLabels");
  const hints =
    set.min === undefined
      ? undefined
      : pulumi.output({ min: set.min, labels: nodeLabels, taints, patterns }).apply(scaleFromZeroHints);
  const main = machineChild(
    pool,
    set.childName,
    {
      ...KINDS.deployment,
      metadata: {
        name: set.name,
        namespace,
        labels,
        annotations: mergeMaps(hints, args.annotations, set.autoscalerAnnotations),
      },
      spec: {
        clusterName,
        replicas: set.replicas,
        selector: { matchLabels: set.selector },
        rollout: pulumi.output(args.rolloutStrategy).apply(rollout),
        deletion: derive(args.deletePolicy, (order) => order && { order }),
        template: {
          metadata: { labels: mergeMaps(nodeLabels, set.selector) },
          spec: {
            ...birthFields(pool, set.zone, "KubeadmConfigTemplate"),
            infrastructureRef: { apiGroup: INFRASTRUCTURE, kind: "AWSMachineTemplate", name: templateName },
            taints: taintByTaint(taints, clusterApiTaint),
          },
        },
      },
    },
    pulumi.mergeOptions({ dependsOn: [infrastructure.resource] }, options),
  );
  return { main, infrastructure };
}

/** A Machine and its AWSMachine. */
export function clusterApiMachine(pool: Pool<MachineArgs>): ClusterApiChildren {
  const { componentName, args, name, clusterName } = pool;
  const { namespace, annotations } = args;
  const labels = mergeMaps(args.labels, { [keys.cluster]: clusterName });
  const spec = instanceSpec(pool, args.zone);
  const birth = birthFields(pool, args.zone, "KubeadmConfig");
  // Cluster API deletes an AWSMachine with its Machine, so whatever replaces one must replace the other.
  const infrastructureName = nameByContent(name, { spec, ...birth });

  const infrastructure = machineChild(pool, `${componentName}-infrastructure`, {
    ...KINDS.awsMachine,
    metadata: { name: infrastructureName, namespace, labels },
    spec: fieldByField(spec, awsMachineSources(args, args.zone), args.providerSpec),
  });

  const role = derive(args.nodeType, (type): Record<string, string> =>
    type === "Master" ? { [keys.controlPlane]: "" } : {},
  );
  const main = machineChild(
    pool,
    componentName,
    {
      ...KINDS.machine,
      metadata: { name, namespace, labels: mergeMaps(role, pool.nodeLabels, labels), annotations },
      spec: {
        ...birth,
        infrastructureRef: { apiGroup: INFRASTRUCTURE, kind: "AWSMachine", name: infrastructureName },
        taints: taintByTaint(args.taints, clusterApiTaint),
      },
    },
    {
      dependsOn: [infrastructure.resource],
      replaceOnChanges: ["spec.infrastructureRef.name"],
      deleteBeforeReplace: true,
    },
  );
  return { main, infrastructure };
}
