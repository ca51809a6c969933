import { connect, type Cluster } from "../../cluster/cluster";
import { describeRef, type KindRef, type KubeObject } from "../../kube/object";
import { secretsAmong } from "../../secrets/exported";
import type { SecretSet } from "../../secrets/secret-set";
import { CommandError } from "../../validation/problems";
import type { Arguments } from "../flags";
import type { ExportFlag } from "../usage";

/** The live objects to export, all from one cluster. */
export interface Selection {
  objects: { cluster: Cluster; live: KubeObject }[];
  /** They are from live objects, since a manifest lacks a generated token. */
  secrets: SecretSet;
  /** Lines for stderr. */
  notes: string[];
  /** Why it lacks objects that it should have. */
  errors: string[];
  /** The resources of the sources' stacks. */
  urns: string[];
}

export function connectAsTold(args: Arguments<ExportFlag>): Promise<Cluster> {
  const [kubeconfig, context, namespace] = [args.get("kubeconfig"), args.get("context"), args.get("namespace")];
  return connect({ kubeconfig, context, namespace });
}

export async function selectByName(names: [string, string][], args: Arguments<ExportFlag>): Promise<Selection> {
  const cluster = await connectAsTold(args);
  const kinds = await kindsNamed(
    names.map(([kind]) => kind),
    [cluster],
  );
  const read = await Promise.all(names.map(([kind, name]) => readNamed(cluster, kinds.get(kind) as KindRef, name)));
  const objects = [...new Map(read.map((live) => [live.metadata.uid ?? live, live])).values()];
  const secrets = secretsAmong(objects);
  return { objects: objects.map((live) => ({ cluster, live })), secrets, notes: [], errors: [], urns: [] };
}

/** The kind that each spelling stands for, in the first of these clusters that has one. */
export async function kindsNamed(spellings: readonly string[], clusters: Cluster[]): Promise<Map<string, KindRef>> {
  const find = async (spelling: string) => {
    const kinds = await Promise.all(clusters.map((cluster) => cluster.findKind(spelling)));
    return { spelling, kind: kinds.find(Boolean) };
  };
  const found = await Promise.all([...new Set(spellings)].map(find));
  const unknown = found.flatMap(({ spelling, kind }) => (kind ? [] : `"${spelling}"`));
  if (unknown.length > 0)
    throw new CommandError(`The cluster has no kind ${unknown.join(" or ")}. kubectl api-resources lists them.`);
  return new Map(found.flatMap(({ spelling, kind }) => (kind ? [[spelling, kind]] : [])));
}

async function readNamed(cluster: Cluster, kind: KindRef, name: string): Promise<KubeObject> {
  const namespace = (await cluster.resolve(kind))?.namespaced ? cluster.defaultNamespace : undefined;
  const ref = { ...kind, namespace, name };
  const live = await cluster.get(ref);
  if (live === undefined) throw new CommandError(`There is no ${describeRef(ref)} on ${cluster.server}.`);
  return live;
}
