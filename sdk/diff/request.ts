import type { Status } from "../drift/result";
import type { SourceOptions } from "../sources/options";

/** What to check, and how. The command line makes one from its flags, and the library from its options. */
export interface CheckRequest {
  sources: SourceOptions;
  /** The file of settings, in place of the directory's plumbline.yaml. */
  config?: string;
  deployers?: string[];
  /** Also look for the objects that no source declares. */
  undeclared: boolean;
  /** Also list the undeclared objects that are explained. */
  explain: boolean;
  auditLogs: string[];
  /** The statuses that fail a run, and that a watcher tells of. */
  failing: ReadonlySet<Status>;
}

/** These fail every run. */
export const ALWAYS_FAILING = ["drifted", "missing", "undeclared", "error"] as const satisfies Status[];

/** All that a run may be told to fail on. */
export const CAN_FAIL = ["pending", "unchecked", ...ALWAYS_FAILING] as const satisfies Status[];

/** The part of a request that concerns the declared objects. */
export type SourceRequest = Pick<CheckRequest, "sources" | "config" | "deployers">;
