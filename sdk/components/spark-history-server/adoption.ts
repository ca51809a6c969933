import type * as pulumi from "@pulumi/pulumi";
import {
  describeRef,
  field,
  groupOf,
  withValueAt,
  type Fields,
  type KubeObject,
  type ObjectRef,
} from "../../kube/object";
import { boundHook } from "../../pulumi/hooks";
import { isMocked } from "../../pulumi/run";
import { uniqueHookName } from "../common/children";
import { changeOwners, handedOver } from "../common/handed-over";
import type { ServerContext } from "./context";
import { ORIGINAL_KIND } from "./from-manifest";

function isOriginalResource(owner: Fields): boolean {
  return (
    owner.kind === ORIGINAL_KIND.kind && groupOf({ apiVersion: String(owner.apiVersion) }) === groupOf(ORIGINAL_KIND)
  );
}

/**
 * The object freed from the controller. Without the owner reference, deleting the old resource no longer deletes the
 * object. With the spec's fields handed to Pulumi, its one apply removes those that only the controller set.
 */
export function released(live: KubeObject): KubeObject {
  const { ownerReferences, managedFields = [] } = live.metadata;
  const owners = ownerReferences?.filter((owner) => !isOriginalResource(owner));
  const freed = withValueAt(live, ["metadata", "ownerReferences"], owners);
  const isAdopted = managedFields.some((entry) => entry.operation === "Apply" && entry.manager?.startsWith("pulumi"));
  const installers = managedFields.flatMap(({ manager = "", operation, subresource, fieldsV1 }) =>
    operation === "Update" && !subresource && field(fieldsV1, "f:spec") !== undefined ? manager : [],
  );
  return isAdopted ? freed : handedOver(freed, installers);
}

async function release(context: ServerContext, ref: ObjectRef): Promise<void> {
  const cluster = await context.cluster();
  if (cluster === undefined) throw new Error(`Cannot adopt ${describeRef(ref)}: there is no cluster.`);
  await changeOwners(cluster, ref, released);
}

/** Options that import one of the controller's objects, and release it just before the update that follows. */
export function adoptionOptions(context: ServerContext, ref: Required<ObjectRef>): pulumi.CustomResourceOptions {
  const id = `${ref.namespace}/${ref.name}`;
  if (isMocked()) return { import: id };
  const hook = boundHook(uniqueHookName("adopt"), () => release(context, ref));
  return { import: id, hooks: { beforeUpdate: [hook] } };
}
