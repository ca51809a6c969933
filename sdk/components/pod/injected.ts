import { injectedInto } from "../../drift/declared-form";
import type { Explained } from "../../drift/result";
import { declaredPartOf } from "../../kube/managed-fields";
import { field, isFields, type KubeObject } from "../../kube/object";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";

/**
 * What the cluster added to a Pod whose declared spec is known. An update in place sends the live containers back to the
 * server, which makes Pulumi the owner of what admission put there, so Pulumi's ownership counts only as far as the spec goes.
 */
export function injectedBeyond(spec: unknown, live: KubeObject, limitRanges: KubeObject[]): Explained[] {
  const managedFields = live.metadata.managedFields?.map((entry) => {
    const owned = field(entry.fieldsV1, "f:spec");
    if (!entry.manager?.startsWith(PULUMI_UPDATER) || !isFields(owned)) return entry;
    return { ...entry, fieldsV1: { ...entry.fieldsV1, "f:spec": declaredPartOf(owned, spec) } };
  });
  return injectedInto({ ...live, metadata: { ...live.metadata, managedFields } }, { limitRanges });
}
