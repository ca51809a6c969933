// The waiting is done in hooks, since the engine alone knows when it is due: not in a preview, a refresh, a
// `destroy --run-program`, or an update that targets something else.
import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import { refOf, type KubeObject } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, isMocked } from "../../pulumi/run";
import { requireFromSdk } from "../../pulumi/sdk-internals";
import { checksum } from "../common/checksums";
import { providerOf } from "../common/children";
import type { MachineSetArgs } from "./args";
import type { MachineChild } from "./machine-child";
import { machineHook } from "./machine-hook";
import { countIn } from "./manifests";
import type { Pool } from "./pool";
import { waitForSets } from "./wait";
import type { ZoneSet } from "./zone-set";

const DEFAULT_TIMEOUT_SECONDS = 1800;

/** An inline program may not have its provider's environment, and another cluster may have sets of the same names. */
async function requireSameCluster({ parent }: Pool, cluster: Cluster, written: readonly KubeObject[]): Promise<void> {
  const destination = await currentRun().providers.destinationOf(providerOf(parent));
  if (destination.is !== "cluster" || !destination.mayBeElsewhere) return;
  const isThere = async (set: KubeObject) => (await cluster.get(refOf(set)))?.metadata.uid === set.metadata.uid;
  if ((await Promise.all(written.map(isThere))).includes(true)) return;
  throw new Error(`cannot wait, since ${cluster.server} does not have its sets. Give the provider a kubeconfig.`);
}

async function waitFor(pool: Pool<MachineSetArgs>, sets: readonly MachineChild[]): Promise<void> {
  const cluster = await pool.cluster();
  if (cluster === undefined || sets.length === 0) return;
  // From the outputs, since a transform may have changed a name, and the provider fills in the namespace.
  const objects = sets.map(({ declared, resource }) => ({ ...declared, spec: {}, metadata: resource.metadata }));
  const written = (await resolveOutputs(objects)).known as KubeObject[];
  const timeoutSeconds = countIn((await resolveOutputs(pool.args.timeoutSeconds)).known) ?? DEFAULT_TIMEOUT_SECONDS;
  const report = (message: string) =>
    void pool.shown(message).then((text) => pulumi.log.info(text, pool.parent, undefined, true));
  await requireSameCluster(pool, cluster, written);
  await waitForSets(cluster, written.map(refOf), { timeoutSeconds, report });
}

/**
 * With `--continue-on-error`, the engine goes on to delete old resources after a step has failed or was skipped, but not
 * after the program has failed. SDK 3.248 makes the outputs of such a step unknown. Later ones reject them, and use
 * unknown outputs for a resource that `--target` leaves out.
 */
async function requireSuccess({ subject }: Pool, gate: pulumi.Stash): Promise<void> {
  if (pulumi.runtime.isDryRun() || (await resolveOutputs(gate.output)).known !== UNKNOWN) return;
  const messages = requireFromSdk("./proto/resource_pb") as { RegisterResourceResponse: { prototype: object } };
  if ("getUnknown" in messages.RegisterResourceResponse.prototype) return;
  throw new pulumi.RunError(`${subject} is not available, so this update removes nothing.`);
}

/**
 * A step that follows the sets, and fails unless their machines become available. The engine deletes nothing before it
 * has ended. It keeps its old input if it fails, so the next update takes it again.
 * @returns a promise for the component's outputs to wait for
 */
export function availabilityGate(pool: Pool<MachineSetArgs>, sets: readonly MachineChild[]): Promise<void> {
  const input = sets.map(({ declared: { metadata, spec } }) => ({
    name: metadata.name,
    namespace: metadata.namespace,
    replicas: readAt(spec, ["replicas"]),
    template: pulumi.all([readAt(spec, ["template", "spec"])]).apply(([known]) => checksum(known).slice(0, 10)),
  }));
  const wait = isMocked() ? undefined : [machineHook(pool, () => waitFor(pool, sets))];
  const gate = new pulumi.Stash(
    `${pool.componentName}-available`,
    { input },
    {
      parent: pool.parent,
      dependsOn: sets.map(({ resource }) => resource),
      hooks: wait && { beforeCreate: wait, beforeUpdate: wait },
      // It stands for nothing in the cluster, and a protected pool must be able to stop waiting.
      protect: false,
    },
  );
  return requireSuccess(pool, gate);
}

async function shrinks(pool: Pool, { zone, replicas }: ZoneSet): Promise<boolean> {
  const stored = (await pool.stored).find((set) => set.zone === zone);
  const [before, after] = [stored?.main.inputs, { spec: (await resolveOutputs({ replicas })).known }].map((set) =>
    countIn(set, "spec", "replicas"),
  );
  return before !== undefined && after !== undefined && after < before;
}

/**
 * Options that let a set shrink only when the others have their machines, as when a new zone takes over part of its share.
 * @param children the sets' objects, in their order, which are asked for once all are constructed
 */
export function shrinkLast(
  pool: Pool<MachineSetArgs>,
  sets: readonly ZoneSet[],
  children: () => readonly MachineChild[],
): (set: ZoneSet) => pulumi.CustomResourceOptions {
  if (isMocked() || !pool.args.waitForMachines) return () => ({});
  const shrinking = Promise.all(sets.map((set) => shrinks(pool, set)));
  return (set) => {
    const first = shrinking.then((all) => (all[sets.indexOf(set)] ? children().filter((_, index) => !all[index]) : []));
    return {
      dependsOn: first.then<pulumi.Resource[]>((others) => others.map(({ resource }) => resource)),
      hooks: { beforeUpdate: [machineHook(pool, async () => waitFor(pool, await first))] },
    };
  };
}
