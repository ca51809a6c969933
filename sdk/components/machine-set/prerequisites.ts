import type { Cluster } from "../../cluster/cluster";
import { textAt, type KubeObject, type ObjectRef } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import { prerequisitesOf } from "./manifests";
import { peek } from "./partly-known";

export interface PrerequisiteRef extends ObjectRef {
  /** The argument that names it. */
  argument: string;
}

/** The namespace that an object has or will get. Undefined if a preview does not know it. */
export function namespaceIn(cluster: Cluster, object: KubeObject): string | undefined {
  const isUnknown = peek(object, "metadata", "namespace") === UNKNOWN;
  return isUnknown ? undefined : (textAt(object, "metadata", "namespace") ?? cluster.defaultNamespace);
}

/** Where to look for what a set or a Machine needs, leaving out a kind that cannot be looked up. */
export async function prerequisiteRefs(cluster: Cluster, object: KubeObject): Promise<PrerequisiteRef[]> {
  const namespace = namespaceIn(cluster, object);
  if (namespace === undefined) return [];
  const refs = await Promise.allSettled(
    prerequisitesOf(object).map(async ({ group, ...named }) => {
      // Any version will do for a kind that is not served: the cluster has no such object.
      const { apiVersion = `${group}/v1` } = (await cluster.findKind(`${named.kind}.${group || "v1"}`)) ?? {};
      return { apiVersion, namespace, ...named };
    }),
  );
  return refs.flatMap((ref) => (ref.status === "fulfilled" ? [ref.value] : []));
}
