import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import {
  describeRef,
  isSameValue,
  parseJson,
  textAt,
  valueAt,
  type KubeObject,
  type ObjectRef,
} from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { warnOn } from "../../pulumi/run";
import { SecretSet } from "../../secrets/secret-set";
import { missingObjects } from "../common/references";
import type { MachineSetArgs } from "./args";
import { capacityWarnings, type NewSet, type OldSet } from "./capacity";
import type { MachineChild } from "./machine-child";
import { clusterNameOf, countIn, infrastructureNameOf, machineSpecOf, wantedMachines } from "./manifests";
import { keysOf, peek } from "./partly-known";
import type { Pool } from "./pool";
import { namespaceIn, prerequisiteRefs } from "./prerequisites";
import { abandonedSets, type StoredSet } from "./stored-pool";
import { versionWarnings } from "./versions";

/** A set or a Machine as the program declares it, and as the same resource was before. */
interface Declared {
  object: KubeObject;
  /** Undefined if a preview does not know it. */
  ref?: ObjectRef;
  stored?: StoredSet;
}

interface Change {
  pool: Pool<MachineSetArgs>;
  cluster: Cluster;
  /** The arguments and `dependsOn`. */
  inputs: unknown[];
  isSingle: boolean;
  declared: Declared[];
  /** The component's own, or those of the one that it seems to replace. */
  stored: StoredSet[];
}

async function changeOf(
  pool: Pool,
  cluster: Cluster,
  children: readonly MachineChild[],
): Promise<Omit<Change, "inputs">> {
  const objects = (await resolveOutputs(children.map(({ declared }) => declared))).known as KubeObject[];
  const isSingle = objects.some(({ kind }) => kind === "Machine");
  const own = await pool.stored;
  const declared = objects.map((object, index): Declared => {
    const { apiVersion, kind } = object;
    const [name, namespace] = [textAt(object, "metadata", "name"), namespaceIn(cluster, object)];
    const ref = name && namespace ? { apiVersion, kind, namespace, name } : undefined;
    const zone = (pool.args as MachineSetArgs).zones?.[index];
    return { object, ref, stored: own.find((set) => set.zone === zone && set.main.ref.kind === kind) };
  });
  const isOfCluster = ({ main }: StoredSet) => clusterNameOf(main.inputs) === objects.map(clusterNameOf)[0];
  const stored = own.length > 0 ? own : (await abandonedSets(pool.parent)).filter(isOfCluster);
  return { pool, cluster, isSingle, declared, stored };
}

function staysInPlace({ object, ref, stored }: Declared): boolean {
  if (stored === undefined || (ref !== undefined && !isSameValue(ref, stored.main.ref))) return false;
  const [before, after] = [stored.main.inputs, object].map(infrastructureNameOf);
  return object.kind !== "Machine" || after === undefined || after === before;
}

function isUnchanged(declared: Declared): boolean {
  const { object, stored } = declared;
  const isSame = (key: string) => isSameValue(asJson(peek(object.spec, key)), peek(stored?.main.inputs.spec, key));
  const keys = Object.keys(asJson(object.spec) ?? {});
  return staysInPlace(declared) && keys.every(isSame);
}

function asJson(value: unknown): unknown {
  return parseJson(JSON.stringify(value));
}

async function missing({ pool, cluster, declared, inputs }: Change): Promise<string[]> {
  const changed = declared.find((each) => !isUnchanged(each));
  const refs = changed ? await prerequisiteRefs(cluster, changed.object) : [];
  return (await missingObjects(pool.parent, refs, inputs)).map(
    (ref) =>
      `${describeRef(ref)} does not exist, and no machine can start without it. Create it, or correct ${ref.argument} or namespace.`,
  );
}

async function versions({ pool, declared, stored }: Change): Promise<string[]> {
  const image = textAt((await resolveOutputs(pool.machine)).known, "vmImage", "awsImage");
  const after = { version: textAt(machineSpecOf(declared[0]?.object), "version"), image };
  const staying = declared.flatMap((each) => each.stored ?? []);
  return (staying.length > 0 ? staying : stored).flatMap(({ main, infrastructure }) => {
    // An update that failed may have replaced the template, and not reached the set.
    const inUse = infrastructure?.ref.name === infrastructureNameOf(main.inputs) ? infrastructure : undefined;
    const version = textAt(machineSpecOf(main.inputs), "version");
    return versionWarnings({ version, image: textAt(machineSpecOf(inUse?.inputs), "ami", "id") }, after);
  });
}

/** Counts the available machines, or where no controller reports any status, those that are asked for. */
async function oldSets({ cluster, stored }: Change): Promise<OldSet[]> {
  const live = await Promise.all(stored.map(({ main }) => cluster.get(main.ref).catch(() => main.outputs)));
  const hasStatus = live.some((set) => keysOf(set?.status).length > 0);
  return stored.map(({ main: { ref, inputs } }, index) => {
    const set = live[index];
    const machines = set && (hasStatus ? countIn(set, "status", "availableReplicas") : wantedMachines(set));
    return { ref, replicas: countIn(inputs, "spec", "replicas"), machines: machines ?? 0 };
  });
}

async function capacity(change: Change): Promise<string[]> {
  const { pool, isSingle, declared, stored } = change;
  const before = await oldSets(change);
  const after = declared.map((each): NewSet => ({
    ref: each.ref,
    replicas: countIn(each.object, "spec", "replicas"),
    start: wantedMachines(each.object),
    updates: staysInPlace(each) ? before[stored.findIndex((set) => set === each.stored)] : undefined,
  }));
  const { waitForMachines: waits = false, autoscaling } = pool.args;
  return capacityWarnings({ before, after, isSingle, waits, autoscales: autoscaling !== undefined });
}

function secretsIn(stored: readonly StoredSet[]): SecretSet {
  return SecretSet.ofValues(stored.map(({ main }) => main.secrets?.map((at) => valueAt(main.inputs, at))));
}

/** In a preview, warns of what only the cluster and the state can tell. No resource may wait for it. It never fails. */
export async function warnOfChange(pool: Pool, children: readonly MachineChild[], inputs: unknown[]): Promise<void> {
  const warn = async () => {
    const cluster = pulumi.runtime.isDryRun() ? await pool.cluster() : undefined;
    if (cluster === undefined) return;
    const change = { ...(await changeOf(pool, cluster, children)), inputs };
    const found = await Promise.all([missing, versions, capacity].map((check) => check(change).catch(() => [])));
    for (const warning of new Set(found.flat())) {
      await warnOn(pool.parent, await pool.shown(secretsIn(change.stored).mask(warning)));
    }
  };
  // Bad arguments and a bad kubeconfig fail the children.
  await warn().catch(() => undefined);
}
