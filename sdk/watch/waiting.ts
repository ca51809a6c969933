import type { Finding } from "./findings";

// Whether new findings may be told now, or could yet prove to be a deployment. Times are those of performance.now().

/** An update that was killed stays unfinished for ever. Pulumi waits ten minutes for an object, and Helm five. */
export const LONGEST_DEPLOYMENT_MS = 15 * 60_000;

export interface Situation {
  now: number;
  /** The findings that were not told yet. */
  news: readonly Finding[];
  /** When they were seen. */
  seenAt: number;
  /** Until then, a file and the cluster may simply not have caught up with each other. */
  settlesAt: number;
  /** The deployer has written, or something else says that the sources have changed. */
  mayBeOutdated: boolean;
  /** When the last reading of the sources began, and the last that succeeded. */
  triedAt: number;
  readAt: number;
  /** Since when the object's stack or release has been at work on it. */
  deployingSince?: number;
}

export interface Wait {
  rule: string;
  /** When to decide again, or `read` for after a new reading of the sources. */
  until: number | "read";
  /** The wait may be long, so what a person did is told meanwhile. */
  isLong?: boolean;
}

const POLL_MS = 2000;

const mayBeDeployers = ({ news }: Situation): boolean => news.some(({ writer }) => writer === undefined);
const doubtEnds = ({ seenAt, settlesAt }: Situation): number => Math.max(seenAt, settlesAt);

/** The first that answers decides. */
const RULES: Record<string, (it: Situation) => Omit<Wait, "rule"> | false> = {
  settling: ({ now, settlesAt }) => now < settlesAt && { until: settlesAt },

  unread: (it) =>
    (mayBeDeployers(it) || it.mayBeOutdated || isDeploying(it)) && it.triedAt < doubtEnds(it) && { until: "read" },

  deploying: (it) =>
    isDeploying(it) &&
    it.news.some(({ writer }) => writer !== "person") && {
      until: it.now < it.triedAt + POLL_MS ? it.triedAt + POLL_MS : "read",
      isLong: true,
    },

  // The watcher's health says so meanwhile, and the sources are tried again in any case.
  unreadable: (it) =>
    mayBeDeployers(it) &&
    it.readAt < doubtEnds(it) &&
    it.now < it.seenAt + LONGEST_DEPLOYMENT_MS && { until: it.seenAt + LONGEST_DEPLOYMENT_MS, isLong: true },
};

function isDeploying({ now, deployingSince }: Situation): boolean {
  return deployingSince !== undefined && now < deployingSince + LONGEST_DEPLOYMENT_MS;
}

export function waitFor(situation: Situation): Wait | undefined {
  if (situation.news.length === 0) return undefined;
  for (const [rule, answer] of Object.entries(RULES)) {
    const found = answer(situation);
    if (found) return { rule, ...found };
  }
  return undefined;
}

/** When things were seen that may be half of a deployment, where no state or record says whether one is under way. */
export interface Halves {
  /** A file is changed and then applied. */
  fileChangedAt?: number;
  /** It is applied in one place before it reaches another. */
  appliedAt?: number;
  /** `kubectl replace --force` deletes and creates, and `kubectl delete -f` comes before the file's removal. */
  deletedAt?: number;
}

const OTHER_HALF_MS: Record<keyof Halves, number> = { fileChangedAt: 5000, appliedAt: 5000, deletedAt: 1000 };

/** By when the other half would have come. */
export function settlingTime(halves: Halves): number {
  const ends = Object.entries(OTHER_HALF_MS).map(([half, ms]) => (halves[half as keyof Halves] ?? -ms) + ms);
  return Math.max(...ends);
}
