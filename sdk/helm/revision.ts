import type { ReleaseId } from "../kube/helm";
import { ownedPathOf } from "../kube/managed-fields";
import { refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { PULUMI_UPDATER } from "../kube/pulumi-provider";

/** What the metadata of a record say of its revision. Times are the API server's, in milliseconds. */
export interface Revision extends ReleaseId {
  number: number;
  /** `deployed`, `superseded`, `failed`, `pending-upgrade` and so on. */
  status: string;
  record: ObjectRef;
  uid?: string;
  /** The field manager that created the record: `Helm` for the command line. */
  creator?: string;
  createdAt: number;
  writtenAt: number;
  /** What to add to a time inside the record, which is from the clock of the machine that ran Helm. */
  clockOffset: number;
}

/** Both times have whole seconds, so a smaller offset may be none. */
const LEAST_OFFSET_MS = 2000;

/** Undefined for an object that only has Helm's labels. */
export function revisionOf(stored: KubeObject): Revision | undefined {
  const { namespace = "", labels = {}, managedFields = [], uid, creationTimestamp = "" } = stored.metadata;
  const { name, version = "", status = "unknown", modifiedAt } = labels;
  if (!name || !/^\d+$/.test(version) || stored.metadata.name !== `sh.helm.release.v1.${name}.v${version}`)
    return undefined;
  const ownerOf = (label: string) =>
    managedFields.find((entry) => ownedPathOf(entry, { path: ["metadata", "labels", label], atomicFrom: Infinity }));
  const createdAt = Date.parse(creationTimestamp);
  const modified = Date.parse(ownerOf("modifiedAt")?.time ?? "");
  const offset = modified - 1000 * Number(modifiedAt);
  return {
    namespace,
    name,
    number: Number(version),
    status,
    record: refOf(stored),
    uid,
    // The next upgrade writes the record again, but leaves this label to its first owner.
    creator: ownerOf("version")?.manager,
    createdAt,
    writtenAt: modified || createdAt,
    clockOffset: Math.abs(offset) >= LEAST_OFFSET_MS ? offset : 0,
  };
}

export function isByPulumi({ creator }: Revision): boolean {
  return creator === PULUMI_UPDATER;
}

/** The name under which a revision's creator writes objects. On a record it is the user agent's, which may differ. */
export function fieldManagerOf(revision: Revision): string {
  if (isByPulumi(revision)) return "pulumi-resource-kubernetes";
  return revision.creator?.startsWith("terraform-provider-helm") || revision.creator === "helm-controller"
    ? revision.creator
    : "helm";
}

/** `revision 3, which failed`. */
export function describeUnfinished({ number, status }: Revision): string {
  return `revision ${number}, which ${status === "failed" ? "failed" : `is ${status}`}`;
}
