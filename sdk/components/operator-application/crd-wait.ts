import { setTimeout as sleep } from "node:timers/promises";
import { ClusterError, type Cluster } from "../../cluster/cluster";
import { CRD_KIND } from "../../kube/kinds";
import type { KindRef, ObjectRef } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { whyNotReady } from "./crds";
import { describeOperator } from "./operator-state";

export type Reader = Pick<Cluster, "get" | "list">;

export interface PollOptions {
  timeoutSeconds: number;
  /** Shows progress. */
  report(message: string): void;
}

const POLL_MS = 1000;
const REPORT_EVERY_MS = 10_000;

/**
 * Asks until nothing is outstanding or the time is up, and gives what was outstanding last. An API server that is
 * away for a moment, as in an upgrade, does not end the wait; one that refuses does.
 */
export async function pollUntilNone(ask: () => Promise<string[]>, { timeoutSeconds, report }: PollOptions) {
  const start = Date.now();
  for (let reported = -Infinity; ; await sleep(POLL_MS)) {
    const outstanding = await ask().catch((error: unknown) => {
      if (!(error instanceof ClusterError) || error.status === 401 || error.status === 403) throw error;
      return [error.message];
    });
    const elapsed = Date.now() - start;
    if (outstanding.length === 0 || elapsed >= timeoutSeconds * 1000) return outstanding;
    if (elapsed - reported >= REPORT_EVERY_MS) {
      report(`Waiting (${Math.round(elapsed / 1000)}s of ${timeoutSeconds}s): ${outstanding.join("; ")}`);
      reported = elapsed;
    }
  }
}

export interface Awaited {
  /** The CRDs that the operator installs. */
  names: string[];
  /** The kinds of the resources, whose versions must be served. */
  kinds: KindRef[];
}

/** One sentence for each CRD that is not ready. */
export async function unreadyCrds(cluster: Reader, { names, kinds }: Awaited): Promise<string[]> {
  const reasons = await Promise.all(
    names.map(async (name) => whyNotReady(await cluster.get({ ...CRD_KIND, name }), kinds)),
  );
  return reasons.flatMap((reason, index) => (reason ? [`CRD ${names[index]} ${escapeText(reason)}`] : []));
}

export async function waitForCrds(cluster: Reader, awaited: Awaited, workloads: ObjectRef[], polling: PollOptions) {
  const unready = await pollUntilNone(() => unreadyCrds(cluster, awaited), polling);
  if (unready.length === 0) return;
  const state = await describeOperator(cluster, workloads);
  throw new Error(
    [
      `The operator did not install its CRDs within ${polling.timeoutSeconds}s: ${unready.join("; ")}.`,
      ...state.map((line) => `  ${line}`),
      "Check installsCrds, the operator's logs and its permission to create CRDs, or raise crdTimeoutSeconds.",
      "The next pulumi up carries on from here.",
    ].join("\n"),
  );
}
