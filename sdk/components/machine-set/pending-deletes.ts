// After a failed update, the state still has each replaced object, to be deleted by the next one that succeeds. The
// provider deletes by name. So an update that goes back to the old name would delete the object that it has just
// created, or with provider 4.29 and later fail to create it. The engine does not tell a program of these objects:
// the sign of one is that a replacement's name is taken.
import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import { GUARD_PREFIX } from "../../drift/stored/annotations";
import { describeRef, isSameValue, refOf, type KubeObject, type ObjectRef } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked } from "../../pulumi/run";
import type { MachineSetArgs } from "./args";
import { machineHook } from "./machine-hook";
import { infrastructureNameOf, KINDS } from "./manifests";
import { keysOf } from "./partly-known";
import type { Pool } from "./pool";
import type { ZoneSet } from "./zone-set";

function readIfAllowed(cluster: Cluster | undefined, ref: ObjectRef): Promise<KubeObject | undefined> | undefined {
  return cluster?.get(ref).catch(() => undefined);
}

/** `name`, or if an old template still has that, the first free one of `<name>-2`, `<name>-3`... A set keeps its choice. */
export async function freeTemplateName(pool: Pool<MachineSetArgs>, { zone }: ZoneSet, name: string): Promise<string> {
  const stored = (await pool.stored).find((set) => set.zone === zone);
  const current = stored?.infrastructure?.ref.name ?? infrastructureNameOf(stored?.main.inputs);
  if (current?.startsWith(name) && /^(-\d+)?$/.test(current.slice(name.length))) return current;
  if (stored?.infrastructure === undefined || pool.args.keepOldTemplates) return name;

  const { known: namespace } = await resolveOutputs(pool.args.namespace);
  if (namespace !== undefined && typeof namespace !== "string") return name;
  const cluster = await pool.cluster().catch(() => undefined);
  let free = name;
  for (let count = 2; await readIfAllowed(cluster, { ...KINDS.template, namespace, name: free }); count++) {
    free = `${name}-${count}`;
  }
  return free;
}

/** Options that refuse to replace a set with one that was deployed before and is still there. */
export function refuseTakenName(pool: Pool, { zone }: ZoneSet): pulumi.CustomResourceOptions {
  if (isMocked()) return {};
  const refuse = async ({ newInputs }: pulumi.ResourceHookArgs) => {
    const stored = (await pool.stored).find((set) => set.zone === zone)?.main;
    const ref = refOf((await resolveOutputs(newInputs)).known as KubeObject);
    if (stored?.ref.kind !== ref.kind) return;
    const live = await readIfAllowed(await pool.cluster().catch(() => undefined), ref);
    if (live === undefined || isSameValue(refOf(live), stored.ref)) return;
    if (!keysOf(live.metadata.annotations).some((key) => key.startsWith(GUARD_PREFIX))) return;
    throw new Error(
      `${describeRef(refOf(live))} still exists. If a failed update replaced it, Pulumi has yet to delete it, and ` +
        "would do so, with its machines, at the end of this one. Give the pool a name that it has not had.",
    );
  };
  return { hooks: { beforeCreate: [machineHook(pool, refuse, { onDryRun: true })] } };
}
