import { searchesFor } from "../undeclared/searches";
import type { Context } from "./context";
import { digestOf } from "./essence";
import { Lookout } from "./lookout";
import type { Reading } from "./sources";

/** A lookout for undeclared objects in each cluster that the sources deploy to, if the request asks for them. */
export class Lookouts {
  private byServer = new Map<string, Lookout>();
  private policy = "";

  constructor(private readonly context: Context) {}

  get all(): Lookout[] {
    return [...this.byServer.values()];
  }

  declare({ source, policy }: Reading): void {
    const { request } = this.context;
    if (!request.undeclared) return;
    const [earlier, hasNewPolicy] = [this.byServer, digestOf(policy) !== this.policy];
    [this.byServer, this.policy] = [new Map(), digestOf(policy)];
    const declared = source.targets.map((target) => ({ target, declared: target.declaration.object }));
    for (const scope of searchesFor(source, declared, request.sources)) {
      const assignment = { search: { ...scope, policy, deployers: request.deployers }, source };
      const known = earlier.get(scope.cluster.server);
      known?.assign(assignment);
      if (hasNewPolicy) known?.relist();
      this.byServer.set(scope.cluster.server, known ?? new Lookout(assignment, this.context));
    }
    for (const [server, lookout] of earlier) if (!this.byServer.has(server)) lookout.stop();
  }
}
