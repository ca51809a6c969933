import type { Cluster } from "../cluster/cluster";
import type { ObjectResult, Status } from "../drift/result";
import { describeRelease, releaseRef, type ReleaseId } from "../kube/helm";
import { refOf, type Location, type ObjectRef } from "../kube/object";
import { secretNames, withNameMasked } from "../secrets/redactor";
import type { SecretSet } from "../secrets/secret-set";
import type { Checked } from "./checker";
import type { Declaration } from "./declaration";
import { emptyResult } from "./results";

/** A line of a program. */
export interface SourcePosition {
  /** Relative to the working directory, or to the Pulumi project where that is not at hand. */
  file: string;
  line: number;
  /** The type of the chart or the library's component on that line, where the line does not declare the object itself. */
  madeBy?: string;
}

/** Where an object is declared. */
export interface Provenance {
  /** The stack, release or manifests that declare it. Set only in a run that may have several sources. */
  source?: string;
  file?: string;
  line?: number;
  /** The Pulumi resource. */
  urn?: string;
  /** Where the program registers that resource. */
  sourcePosition?: SourcePosition;
  /** The Helm release whose manifest has the object, and the revision of that manifest. */
  release?: ReleaseId & { revision: number };
  /** The API server, since one stack can have the same name in two clusters. */
  server?: string;
}

export type ReportedObject = ObjectResult & Provenance;

/** A declared object, and the cluster that should have it. */
export interface Target {
  declaration: Declaration;
  cluster: Cluster;
  provenance: Provenance;
  /** The UID in a stack's state. */
  uid?: string;
}

export type CheckedTarget = Checked & { target: Target };

/** A reported object, and what it was judged from. Only `reported` is masked. */
export interface Examined extends Pick<Checked, "live" | "verdict" | "redactor"> {
  reported: ReportedObject;
  ref: ObjectRef;
  cluster: Cluster;
}

/** An object that is declared, and that this run does not compare. Nothing of it is masked. */
export interface Uncompared {
  ref: ObjectRef;
  uid?: string;
  /** The declaration has only this start of a name. */
  generateName?: string;
  secrets?: readonly Location[];
  /** Absent where a flag has left the object out, or its cluster is not known. */
  cluster?: Cluster;
}

/** What stacks, manifests and Helm releases declare. */
export interface Source {
  targets: Target[];
  /** Objects whose status is known without a comparison. */
  decided: ReportedObject[];
  /** Those, and the ones that a flag has left out. They must not pass for undeclared. */
  uncompared: Uncompared[];
  /** The secrets of the run. A stack's source starts them with those of all its resources, checked or not. */
  secrets: SecretSet;
  /** The stacks' operations and the releases' revisions that have begun and not ended, with when, if that is known. */
  underway: Map<string, number | undefined>;
}

export function isRelease(ref: ObjectRef): boolean {
  const { apiVersion, kind } = releaseRef({ namespace: "", name: "" });
  return ref.apiVersion === apiVersion && ref.kind === kind;
}

/** What may be deploying an object, as `underway` names it: its Pulumi resource, and its release. */
export function deploymentsOf(object: ObjectRef & Provenance): string[] {
  const { urn, server, namespace = "", name, release = isRelease(object) ? { namespace, name } : undefined } = object;
  return [urn, release && releaseOn(server, release)].filter((it) => it !== undefined);
}

export function releaseOn(server: string | undefined, release: ReleaseId): string {
  return `${server} ${describeRelease(release)}`;
}

export const ONLY_GENERATE_NAME = "It has only a generateName, so there is no telling which object it became.";

export function bareResult(ref: ObjectRef, status: Status, cause: string): ObjectResult {
  return { ...emptyResult(ref, status), ...(status === "error" ? { error: cause } : { notices: [cause] }) };
}

/**
 * A result with its provenance, and without a name that is secret.
 * @param secrets where Pulumi marks the declaration as secret
 */
export function reported(result: ObjectResult, provenance: Provenance, secrets?: readonly Location[]): ReportedObject {
  const names = secretNames(result, secrets);
  // Most errors name their object, and a manifest's error is of little use without its place.
  const place = provenance.file === undefined ? "" : `${provenance.file}:${provenance.line}: `;
  return {
    ...withNameMasked(result, secrets),
    ...provenance,
    notices: result.notices.map((notice) => names.mask(notice)),
    error: result.error === undefined ? undefined : place + names.mask(result.error),
  };
}

export function reportedTarget({ result, target }: CheckedTarget): ReportedObject {
  return reported(result, target.provenance, target.declaration.secrets);
}

export function examinedTarget(checked: CheckedTarget): Examined {
  const { declared, live, verdict, redactor, target } = checked;
  return { reported: reportedTarget(checked), ref: refOf(declared), cluster: target.cluster, live, verdict, redactor };
}
