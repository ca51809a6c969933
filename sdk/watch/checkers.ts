import { Checker } from "../check/checker";
import { today } from "../check/judge-input";
import type { Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import type { DriftPolicy } from "../drift/settings";
import { computedIn } from "../kube/lookup";
import type { Context } from "./context";

/** Signs of controllers take many requests to find, so they are remembered for this long. */
const CHECKER_LIFE_MS = 20_000;
/** Related objects, such as autoscalers, may be as new as the change that they explain. */
const RELATED_LIFE_MS = 100;

/** A checker for each cluster. One remembers its evidence and the time, so none lives long. */
export class Checkers {
  private readonly byCluster = new Map<Cluster, Checker>();
  private endAt = 0;

  constructor(private readonly context: Pick<Context, "request" | "sources">) {}

  /** @param policy the same until the next `forget` */
  for(cluster: Cluster, policy: DriftPolicy): Checker {
    this.expire();
    if (this.byCluster.size === 0) this.endAt = performance.now() + CHECKER_LIFE_MS;
    const { request, sources } = this.context;
    return computedIn(this.byCluster, cluster, () => {
      const snapshot = new Snapshot(cluster, { maxAgeMs: RELATED_LIFE_MS });
      const { deployers } = request;
      return new Checker(cluster, { policy, deployers, today: today(), secrets: sources.secrets, snapshot });
    });
  }

  expire(): void {
    if (performance.now() >= this.endAt) this.forget();
  }

  forget(): void {
    this.byCluster.clear();
  }
}
