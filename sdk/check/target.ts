import type { Cluster } from "../cluster/cluster";
import type { ObjectResult, Status } from "../drift/result";
import type { ObjectRef } from "../kube/object";
import type { Provenance, ReportedObject } from "../report/report";
import { MASK } from "../secrets/redactor";
import type { Checked, Declaration } from "./checker";
import { emptyResult } from "./results";

/** A declared object, and the cluster that should hold it. */
export interface Target {
  declaration: Declaration;
  cluster: Cluster;
  origin: Provenance;
  /** The UID in a stack's state. */
  uid?: string;
  /** A name or namespace that is a Pulumi secret. */
  secretParts?: ("name" | "namespace")[];
}

export type CheckedTarget = Checked & { target: Target };

/** What a stack or a set of manifests declares. */
export interface Source {
  targets: Target[];
  /** Objects whose status is known without a comparison. */
  decided: ReportedObject[];
  fromStack: boolean;
}

export function bareResult(ref: ObjectRef, status: Status, cause: string): ObjectResult {
  return { ...emptyResult(ref, status), ...(status === "error" ? { error: cause } : { notices: [cause] }) };
}

/** A result with its origin, and without a name that is secret. */
export function reported(result: ObjectResult, target: Pick<Target, "origin" | "secretParts">): ReportedObject {
  const { origin, secretParts = [] } = target;
  const hide = (text: string) => hideNames(text, result, secretParts);
  // Most errors name their object, and a manifest's error is of little use without its place.
  const place = origin.file === undefined ? "" : `${origin.file}:${origin.line}: `;
  return {
    ...result,
    ...origin,
    ...Object.fromEntries(secretParts.map((part) => [part, MASK])),
    notices: result.notices.map(hide),
    error: result.error === undefined ? undefined : place + hide(result.error),
  };
}

export function hideNames(text: string, ref: ObjectRef, secretParts: Target["secretParts"] = []): string {
  return secretParts.reduce((rest, part) => (ref[part] ? rest.replaceAll(ref[part], MASK) : rest), text);
}
