import type { HelmOperation } from "../../kube/helm-hooks";

// Helm is told whether to install or to upgrade, and runs once. A program is told nothing, and runs at every `up`. So
// the stack keeps a record of each bundle, from which these functions tell which hooks are due.

/** One deployment of a bundle. It is stored in users' stacks, so its fields must never change. */
export interface Revision {
  number: number;
  operation: HelmOperation;
  /** Of the whole bundle. */
  digest: string;
  /** The last run of each hook, and of each Job with a TTL. */
  runs: Record<string, Run>;
}

export interface Run {
  /** The object is replaced when this changes. */
  count: number;
  /** Of the object's own manifest. */
  digest: string;
  revision: number;
}

export interface History {
  /** The revision that was begun last. */
  last?: Revision;
  /** The number of the last revision that was finished. */
  finished?: number;
  /** Whether the bundle is there already, by this stack or to be adopted, whatever the record says. */
  isInstalled: boolean;
}

/** The revision that this run deploys, or has nothing to do for. */
export interface Standing extends Omit<Revision, "runs"> {
  isNew: boolean;
  /** The number of the last revision that was finished, or 0. */
  finished: number;
}

export function standingOf({ last, finished = 0, isInstalled }: History, digest: string): Standing {
  const begin = (operation: HelmOperation) => {
    return { number: (last?.number ?? 0) + 1, operation, digest, isNew: true, finished };
  };
  if (!last) return begin(isInstalled ? "upgrade" : "install");
  const isFinished = finished === last.number;
  // The record has outlived the objects, as when a refresh has found their namespace gone.
  if (isFinished && !isInstalled) return begin("install");
  // An install that failed is still an install, whatever was changed to mend it.
  if (last.digest !== digest) return begin(isFinished ? "upgrade" : last.operation);
  return { number: last.number, operation: last.operation, digest, isNew: false, finished };
}

/** A hook, or a Job with a TTL. */
export interface Candidate {
  /** `unhooked` is a Job with a TTL, which follows its own manifest and not the bundle. */
  call: "called" | "not called" | "unhooked";
  /** A Job or a Pod, whose creation is its run. */
  runsOnce: boolean;
  digest: string;
  last: Run | undefined;
  isStored: boolean;
  /** A Job or a Pod that has failed, or another object that is gone. */
  isLost: boolean;
}

/**
 * - `apply`: registered as it is declared.
 * - `hold`: registered, and left as it was deployed.
 * - `omit`: not registered.
 */
export type Action = "apply" | "hold" | "omit";

export interface Decision {
  action: Action;
  isDue: boolean;
  run: Run | undefined;
}

function isDue({ call, last, digest }: Candidate, { number, operation, finished }: Standing): boolean {
  const isUnderWay = number > finished;
  if (call !== "unhooked") return call === "called" && isUnderWay;
  return last?.digest !== digest || last.revision > finished || (isUnderWay && operation === "install");
}

type Rule = { name: string; applies(candidate: Candidate, standing: Standing): boolean };

/** Why one that is due is created anew, though the stack has it. Any other has had its turn in an earlier attempt. */
const REASONS_TO_REPEAT: Rule[] = [
  { name: "it never ran", applies: ({ last }) => last === undefined },
  { name: "it failed or is gone", applies: ({ isLost }) => isLost },
  { name: "its manifest has changed", applies: ({ runsOnce, last, digest }) => runsOnce && last?.digest !== digest },
  {
    name: "the bundle is upgraded",
    applies: ({ call, runsOnce }, { isNew, operation }) =>
      call === "called" && runsOnce && isNew && operation === "upgrade",
  },
];

/** What becomes of one that is not due. The first that applies decides, and with none it is applied. */
const AT_REST: (Rule & { action: Action })[] = [
  { name: "it was never due", applies: ({ isStored, last }) => !isStored && !last, action: "omit" },
  { name: "it has run and is gone", applies: ({ isStored, runsOnce }) => !isStored && runsOnce, action: "omit" },
  { name: "a change would run it again", applies: ({ runsOnce }) => runsOnce, action: "hold" },
  {
    name: "it has changed since its turn",
    applies: ({ isStored, last, digest }) => isStored && last !== undefined && last.digest !== digest,
    action: "hold",
  },
];

export function decide(candidate: Candidate, standing: Standing): Decision {
  const { last, digest, isStored } = candidate;
  const applies = (rule: Rule) => rule.applies(candidate, standing);
  if (isDue(candidate, standing)) {
    const count = (last?.count ?? 0) + Number(REASONS_TO_REPEAT.some(applies));
    return { action: "apply", isDue: true, run: { count, digest, revision: standing.number } };
  }
  // The stack may have it from before there was a record.
  const run = last ?? (isStored ? { count: 0, digest, revision: 0 } : undefined);
  return { action: AT_REST.find(applies)?.action ?? "apply", isDue: false, run };
}
