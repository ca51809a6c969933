import type { ObjectResult, Status } from "../drift/result";

export const EXIT_CODES = { ok: 0, drift: 1, error: 2 } as const;

export type Conclusion = keyof typeof EXIT_CODES;

/** What a run comes to. A kind that could not be listed counts as `unchecked`. */
export function conclusionOf(
  { objects, hasGaps = false }: { objects: readonly ObjectResult[]; hasGaps?: boolean },
  failing: ReadonlySet<Status>,
): Conclusion {
  if (objects.some(({ status }) => status === "error")) return "error";
  return objects.some(({ status }) => failing.has(status)) || (hasGaps && failing.has("unchecked")) ? "drift" : "ok";
}
