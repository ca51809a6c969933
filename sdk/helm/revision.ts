import { recordedBy, type ReleaseId } from "../kube/helm";
import { ownedPathOf } from "../kube/managed-fields";
import { refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { PULUMI_HELM_MANAGER, PULUMI_UPDATER } from "../kube/pulumi-provider";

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
}

/** Undefined for an object that only has Helm's labels. */
export function revisionOf(stored: KubeObject): Revision | undefined {
  const { namespace = "", labels = {}, managedFields = [], uid, creationTimestamp = "" } = stored.metadata;
  const recorded = recordedBy(stored);
  if (!recorded) return undefined;
  // The next upgrade writes the record again, but leaves this label to its first owner.
  const first = managedFields.find((entry) =>
    ownedPathOf(entry, { path: ["metadata", "labels", "version"], atomicFrom: Infinity }),
  );
  const createdAt = Date.parse(creationTimestamp);
  return {
    namespace,
    ...recorded,
    status: labels.status ?? "unknown",
    record: refOf(stored),
    uid,
    creator: first?.manager,
    createdAt,
    // The label `modifiedAt` will not do: Helm 3 copies an earlier revision's.
    writtenAt: Math.max(createdAt, ...managedFields.map(({ time = "" }) => Date.parse(time) || 0)),
  };
}

export function isByPulumi({ creator }: Revision): boolean {
  return creator === PULUMI_UPDATER;
}

/** The name under which a revision's creator writes objects. On a record it is the user agent's, which may differ. */
export function fieldManagerOf(revision: Revision): string {
  if (isByPulumi(revision)) return PULUMI_HELM_MANAGER;
  return revision.creator?.startsWith("terraform-provider-helm") || revision.creator === "helm-controller"
    ? revision.creator
    : "helm";
}

/** `revision 3, which failed`. */
export function describeUnfinished({ number, status }: Revision): string {
  return `revision ${number}, which ${status === "failed" ? "failed" : `is ${status}`}`;
}
