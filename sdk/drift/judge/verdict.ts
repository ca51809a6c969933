import type { KubeObject } from "../../kube/object";
import type { Difference } from "../compare/compare";
import type { FieldManager } from "../field-managers";
import type { Want } from "./input";

/** What accounts for a difference that is not drift. */
type Cause = "nothing" | "bookkeeping" | "admission" | "controller" | "peer" | "rule";

interface Excuse {
  is: "explained";
  cause: Cause;
  reason: string;
  /** The row of the controllers' table. */
  controller?: string;
  /** The evidence for it could not be read. */
  unverified?: boolean;
}

/** The declaration has changed and is not deployed yet. */
interface Pending {
  is: "pending";
  /** False when admission could have done the same. */
  certain: boolean;
}

export interface Drift {
  is: "drift";
  manager?: FieldManager;
  /** Nothing says that this was ever deployed, so it may be a change to the declaration instead. */
  maybePending?: boolean;
  /** What the cluster would have there, when the declaration says nothing. */
  expected?: unknown;
  /** Why no repair touches it. */
  unrepairable?: string;
  /**
   * Set where that holds only until `repairWriters` names the manager. `common work` is what operators do all the time:
   * adding metadata, and scaling.
   */
  spared?: "controller" | "common work";
  note?: string;
}

/** What a rule makes of a difference. */
export type Answer = Excuse | Pending | Drift;

/** An answer, with the id of the rule that gave it. */
export type Outcome = Answer & { rule: string };

export function explained(cause: Cause, reason: string): Excuse {
  return { is: "explained", cause, reason };
}

export type Judged<Is extends Outcome["is"] = Outcome["is"]> = Difference & { owners: FieldManager[] } & Extract<
    Outcome,
    { is: Is }
  >;

/** Every difference of one object, with what it is. Values here are not masked. */
export interface Verdict {
  declared: KubeObject;
  live: KubeObject;
  managers: FieldManager[];
  drift: Judged<"drift">[];
  pending: Judged<"pending">[];
  explained: Judged<"explained">[];
  /** The evidence that could change an outcome. */
  wants: ReadonlySet<Want>;
  /** The field managers that the evidence `controllers` is to be about. */
  suspects: FieldManager[];
}

/** The drift that cannot be a change to the declaration instead. */
export function certainDrift({ drift }: Pick<Verdict, "drift">): Judged<"drift">[] {
  return drift.filter(({ maybePending }) => !maybePending);
}
