import { createHash } from "node:crypto";
import type { KubeObject, ManagedFieldsEntry } from "../kube/object";

/** Short, and equal only for equal JSON. It is never shown, since it may be that of a secret. */
export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest().toString("base64", 0, 15);
}

/** Changes whenever an object's verdict could, and not with its status. */
export function essenceOf(object: KubeObject): string {
  const managedFields = object.metadata.managedFields?.map((entry) => JSON.stringify(withoutStatus(entry)));
  // The server sorts the entries by their times, so a write of the status can move one.
  const metadata = { ...object.metadata, resourceVersion: 0, generation: 0, managedFields: managedFields?.sort() };
  return digestOf({ ...object, metadata, status: 0 });
}

/** That a field manager writes the status is kept, since it shows a controller. What it writes, and when, is not. */
function withoutStatus(entry: ManagedFieldsEntry): ManagedFieldsEntry {
  const { fieldsV1 = {}, subresource } = entry;
  if (subresource !== "status" && !("f:status" in fieldsV1)) return entry;
  return { ...entry, time: undefined, fieldsV1: { ...fieldsV1, "f:status": {} } };
}
