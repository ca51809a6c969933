import type { Authorship } from "../drift/result";
import type { Write } from "./event";
import type { Step } from "./timeline";

/** Why the one who did it may not be among the suspects. */
export const DOUBTS = {
  earlier: "the audit log may begin after this was done",
  later: "the audit log may end before this was done",
  unshown: "the audit log does not show which request did this",
  cluster: "the audit log may be that of another cluster",
} as const;

export interface Conclusion {
  suspects: Step[];
  doubt?: keyof typeof DOUBTS;
}

/** How far the logs go, in milliseconds since 1970. */
export interface Reach {
  start: number;
  end: number;
  /** They go on until the objects were read. */
  isCurrent: boolean;
}

/** One question of who did it. It sees the writes about its object, in any order. */
export interface Case {
  see(write: Write): void;
  conclude(reach: Reach): Conclusion;
}

/** A user if it can only have been one, and otherwise the candidates, each with their latest request. */
export function authorshipOf({ suspects, doubt }: Conclusion): Authorship {
  const requesters = suspects.toSorted((a, b) => b.from - a.from).map(({ requester }) => requester);
  const seen = new Set<string>();
  const candidates = requesters.filter(({ user, impersonatedBy }) => {
    const key = JSON.stringify([user, impersonatedBy]);
    return !seen.has(key) && seen.add(key);
  });
  const [first] = candidates;
  return first === undefined ? {} : candidates.length === 1 && !doubt ? first : { candidates };
}
