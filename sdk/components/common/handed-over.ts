import type { Cluster } from "../../cluster/cluster";
import { conditionalPatch } from "../../drift/repair/plan";
import { asKept } from "../../guard/provider/takeover";
import { groupBy } from "../../kube/lookup";
import { unionOfAll } from "../../kube/managed-fields";
import { withValueAt, type KubeObject, type ManagedFieldsEntry, type ObjectRef } from "../../kube/object";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";
import { patchOwnership } from "../../repair/patch";

/**
 * The object with its installers' fields under a name that the provider takes over before an apply. That apply then
 * meets no conflict, and removes what the manifest no longer has. The provider would also take over what kubectl has
 * added since, and restart a workload by removing the annotation of `kubectl rollout restart`.
 */
export function handedOver(live: KubeObject, installers: readonly string[]): KubeObject {
  const entries = live.metadata.managedFields;
  if (entries === undefined) return live;
  const passes = ({ manager = "", subresource, operation }: ManagedFieldsEntry): boolean =>
    !subresource && (installers.includes(manager) || (manager === PULUMI_UPDATER && operation === "Update"));
  const merged = [...groupBy(entries.filter(passes), ({ apiVersion }) => apiVersion).values()].map((group) => ({
    ...group[0],
    manager: PULUMI_UPDATER,
    operation: "Update",
    fieldsV1: unionOfAll(group.map(({ fieldsV1 }) => fieldsV1)),
  }));
  const others = entries.filter((entry) => !passes(entry)).map(asKept);
  return withValueAt(live, ["metadata", "managedFields"], [...merged, ...others]);
}

/** Changes who owns an object or its fields, if it exists. The change is made anew if another write comes between. */
export async function changeOwners(
  cluster: Cluster,
  ref: ObjectRef,
  change: (live: KubeObject) => KubeObject,
): Promise<void> {
  const live = await cluster.get(ref);
  if (live) await patchOwnership(cluster, live, PULUMI_UPDATER, (now) => conditionalPatch(now, change(now)));
}
