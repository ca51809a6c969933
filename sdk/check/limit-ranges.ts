import { unlessForbidden } from "../cluster/errors";
import type { Snapshot } from "../cluster/snapshot";
import { textAt, type KubeObject } from "../kube/object";

export interface NamespaceLimits<Declared> {
  ranges: (Declared | KubeObject)[];
  /** False when the namespace may have more, which these credentials may not list. */
  complete: boolean;
}

/**
 * The LimitRanges that a new Pod in a namespace will meet.
 * @param snapshot undefined where there is no cluster to read
 * @param declared the program's own. They stand in for live ones of the same name, since a preview has not written them
 */
export async function readLimitRanges<Declared = KubeObject>(
  snapshot: Snapshot | undefined,
  namespace: string | undefined,
  declared: readonly Declared[] = [],
): Promise<NamespaceLimits<Declared>> {
  // Whoever may create Pods need not be allowed to read LimitRanges.
  const live = snapshot
    ? await unlessForbidden(snapshot.list({ apiVersion: "v1", kind: "LimitRange" }, namespace))
    : [];
  const own = declared.filter((range) => (textAt(range, "metadata", "namespace") ?? namespace) === namespace);
  const names = new Set(own.map((range) => textAt(range, "metadata", "name")));
  const others = (live ?? []).filter(({ metadata }) => !names.has(metadata.name));
  return { ranges: [...own, ...others], complete: live !== undefined };
}
