import type { ObjectRef } from "../kube/object";

export type Change = "added" | "removed" | "changed" | "reordered";

/** Who sent a request, as an audit log has it. */
export interface Requester {
  /** With impersonation, the assumed identity. */
  user: string;
  /** With impersonation, the real caller. */
  impersonatedBy?: string;
  at: string;
}

/** Who made a change. `by` comes from managedFields, and the users come from an audit log. */
export interface Authorship {
  /** The field manager that wrote it, where the server recorded one. */
  by?: string;
  /** When that manager last wrote to the object. With `user`, the time of that user's request. */
  at?: string;
  user?: string;
  impersonatedBy?: string;
  /** In place of `user`, where the log does not tell which of several requests it was. The latest first. */
  candidates?: Requester[];
}

/** One out-of-band change. Secret values are already masked; nothing is escaped. */
export interface Finding extends Authorship {
  /** With list keys, such as `spec.containers[name=app].env[name=DEBUG]`. */
  path: string;
  change: Change;
  /** Absent when the declaration has nothing there. */
  declared?: unknown;
  /** Absent when the live object has nothing there. */
  live?: unknown;
  /** What limits the evidence, such as a dry run that was forbidden. */
  note?: string;
  /** The id of the judge's rule that decided. */
  rule?: string;
}

/** A difference that is not drift. */
export interface Explained {
  path: string;
  reason: string;
  /** The id of the judge's rule that decided. */
  rule?: string;
}

export type Status = "clean" | "drifted" | "missing" | "undeclared" | "pending" | "unchecked" | "error";

/** All that may be shown about one object. Its authorship is that of its creation if undeclared, or of its deletion. */
export interface ObjectResult extends ObjectRef, Authorship {
  status: Status;
  drift: Finding[];
  ignored: Explained[];
  /** Changes to the declaration that are not deployed yet. */
  pending: Finding[];
  /** Worth knowing, but no drift: a new UID, or why the object is unchecked. */
  notices: string[];
  /** Set when the status is `error`. */
  error?: string;
}
