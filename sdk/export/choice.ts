import type { Creation } from "../drift/creation/judge";
import { field, textAt, type KubeObject } from "../kube/object";

/** An object that a selection has met, with its metadata alone. */
export interface Candidate extends Creation {
  object: KubeObject;
}

/** Whether a selection takes an object. */
export interface Choice {
  takes: boolean;
  /** Why it is left out, or why it should be looked at though it is taken. Many objects can share one. */
  reason?: string;
  /** A person may have made it, so the reason is told with its name. */
  isNamed?: boolean;
}

interface Case extends Candidate {
  /** The selection is of findings, and not of all that may be hand-made. */
  onlyFindings: boolean;
}

const leave = (reason: string, isNamed = false): Choice => ({ takes: false, reason, isNamed });
const takeWith = (reason: string): Choice => ({ takes: true, reason, isNamed: true });
const ownersOf = ({ object }: Case) => object.metadata.ownerReferences ?? [];

export const DELETED = leave("deleted, or being deleted", true);

/** The first that applies decides. */
const RULES: ((it: Case) => Choice | false)[] = [
  ({ object }) =>
    /^(events\.k8s\.io\/)?v1 Event$/.test(`${object.apiVersion} ${object.kind}`) && leave("only a record"),
  ({ rule, creator }) =>
    rule === "built-in-account" &&
    creator?.role === "person" &&
    leave("the control plane's, but edited by hand. Export it by name to keep the edit", true),
  ({ rule }) => rule === "owned" && leave("made by an owner"),
  ({ is, reason = "" }) => is === "explained" && leave(reason),
  ({ object }) => object.metadata.deletionTimestamp !== undefined && DELETED,
  (it) =>
    it.is === "unknown" &&
    ownersOf(it).some((owner) => field(owner, "controller") === true) &&
    leave(`created by ${it.creator?.name} for an owner`),
  ({ is, creator, onlyFindings }) => {
    const doubt = creator
      ? `created by ${creator.name}, which may be a controller`
      : "created together with a deployment tool's objects, and with no field manager";
    return is === "unknown" && (onlyFindings ? leave(doubt, true) : takeWith(doubt));
  },
  (it) => {
    const kind = textAt(ownersOf(it)[0], "kind");
    return (
      kind !== undefined && takeWith(`owned by a ${kind}, which may delete it, and Pulumi would then create it again`)
    );
  },
];

export function choose(candidate: Candidate, onlyFindings: boolean): Choice {
  for (const rule of RULES) {
    const choice = rule({ ...candidate, onlyFindings });
    if (choice) return choice;
  }
  return { takes: true };
}
