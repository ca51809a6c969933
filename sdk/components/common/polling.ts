import { setTimeout as sleep } from "node:timers/promises";
import { ClusterError } from "../../cluster/cluster";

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
