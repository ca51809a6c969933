import type { Source } from "../check/target";
import { searchesFor } from "../undeclared/searches";
import type { Context } from "./context";
import { digestOf } from "./essence";
import type { Feed } from "./feed";
import { Lookout } from "./lookout";
import type { Reading } from "./sources";

/** The objects that no source declares, in each cluster that the sources deploy to. */
export class UndeclaredObjects {
  private lookouts = new Map<string, Lookout>();
  private policy = "";

  constructor(private readonly context: Context) {}

  /** Those whose failure leaves the watcher blind. */
  get feeds(): Pick<Feed, "failure" | "isRefused" | "server">[] {
    return [...this.lookouts.values()].flatMap((it) => it.feeds);
  }

  get hasPassed(): boolean {
    return [...this.lookouts.values()].every((it) => it.hasPassed);
  }

  has(key: string): boolean {
    return [...this.lookouts.values()].some((it) => it.has(key));
  }

  declare({ source, policy }: Reading): void {
    const { request } = this.context;
    const [earlier, hasNewPolicy] = [this.lookouts, digestOf(policy) !== this.policy];
    [this.lookouts, this.policy] = [new Map(), digestOf(policy)];
    for (const scope of searchesFor(source, declaredIn(source), request.sources)) {
      const { server } = scope.cluster;
      const lookout = earlier.get(server) ?? new Lookout(this.context);
      this.lookouts.set(server, lookout);
      lookout.search({ ...scope, policy, deployers: request.deployers }, source, hasNewPolicy);
    }
    for (const [server, lookout] of earlier) if (!this.lookouts.has(server)) lookout.stop();
  }

  discover(): void {
    for (const lookout of this.lookouts.values()) lookout.discover();
  }

  relist(): void {
    for (const lookout of this.lookouts.values()) lookout.relist();
  }

  recheckErrors(): void {
    for (const lookout of this.lookouts.values()) lookout.recheckErrors();
  }

  recheckEvidence(): void {
    for (const lookout of this.lookouts.values()) lookout.recheckAll();
  }

  stop(): void {
    for (const lookout of this.lookouts.values()) lookout.stop();
  }
}

function declaredIn({ targets }: Source): Parameters<typeof searchesFor>[1] {
  return targets.map((target) => ({ target, declared: target.declaration.object }));
}
