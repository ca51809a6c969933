import * as pulumi from "@pulumi/pulumi";
import { describeRef, field, groupOf, type Fields, type KubeObject, type ObjectRef } from "../../kube/object";
import { isMocked } from "../../pulumi/run";
import { uniqueHookName } from "../common/children";
import type { ServerContext } from "./context";
import { ORIGINAL_KIND } from "./from-manifest";

/** Before an update, the provider merges each manager whose name starts like this into its own. */
const PULUMI_MANAGER = "pulumi-kubernetes";

function isOriginalResource(owner: Fields): boolean {
  return (
    owner.kind === ORIGINAL_KIND.kind && groupOf({ apiVersion: String(owner.apiVersion) }) === groupOf(ORIGINAL_KIND)
  );
}

/**
 * The JSON patch that frees an object from the controller, or undefined if it is free. Without the owner reference,
 * deleting the old resource no longer deletes the object. With the spec's fields handed to Pulumi, its one apply
 * removes those that only the controller set.
 */
export function releasePatch({ metadata }: KubeObject): Fields[] | undefined {
  const { ownerReferences = [], managedFields = [], resourceVersion } = metadata;
  const patch: Fields[] = [];
  if (ownerReferences.some(isOriginalResource)) {
    const value = ownerReferences.filter((owner) => !isOriginalResource(owner));
    patch.push({ op: "replace", path: "/metadata/ownerReferences", value });
  }
  const adopted = managedFields.some((entry) => entry.operation === "Apply" && entry.manager?.startsWith("pulumi"));
  for (const [index, { operation, subresource, fieldsV1 }] of managedFields.entries()) {
    if (adopted || operation !== "Update" || subresource || field(fieldsV1, "f:spec") === undefined) continue;
    patch.push({
      op: "replace",
      path: `/metadata/managedFields/${index}/manager`,
      value: `${PULUMI_MANAGER}-${index}`,
    });
  }
  if (patch.length === 0) return undefined;
  return [{ op: "replace", path: "/metadata/resourceVersion", value: resourceVersion }, ...patch];
}

async function release(context: ServerContext, ref: ObjectRef): Promise<void> {
  const cluster = await context.cluster();
  if (cluster === undefined) throw new Error(`Cannot adopt ${describeRef(ref)}: there is no cluster.`);
  for (let attempt = 1; ; attempt++) {
    const live = await cluster.get(ref);
    const body = live && releasePatch(live);
    if (body === undefined) return;
    try {
      await cluster.patch(ref, { type: "json", body });
      return;
    } catch (error) {
      // A status update between the read and the write is no reason to fail.
      if (attempt === 5 || field(error, "status") !== 409) throw error;
    }
  }
}

/** Options that import one of the controller's objects, and release it just before the update that follows. */
export function adoptionOptions(context: ServerContext, ref: Required<ObjectRef>): pulumi.CustomResourceOptions {
  const id = `${ref.namespace}/${ref.name}`;
  if (isMocked()) return { import: id };
  const hook = new pulumi.ResourceHook(uniqueHookName("adopt"), () => release(context, ref));
  return { import: id, hooks: { beforeUpdate: [hook] } };
}
