import type { ReportedObject } from "../check/target";
import type { Status } from "../drift/result";

export const EXIT_CODES = { ok: 0, drift: 1, error: 2 } as const;

export interface Outcome {
  /** Sorted and masked. */
  objects: ReportedObject[];
  /** Some kind could not be listed in the search for undeclared objects. That counts as `unchecked`. */
  hasGaps?: boolean;
}

/** What a run comes to. */
export function conclusionOf({ objects, hasGaps }: Outcome, failing: ReadonlySet<Status>): keyof typeof EXIT_CODES {
  if (objects.some(({ status }) => status === "error")) return "error";
  return objects.some(({ status }) => failing.has(status)) || (hasGaps && failing.has("unchecked")) ? "drift" : "ok";
}
