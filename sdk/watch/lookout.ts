import { today } from "../check/judge-input";
import type { Source } from "../check/target";
import { ClusterError } from "../cluster/errors";
import { judgeCreation } from "../drift/creation/judge";
import { groupKind, type KubeObject } from "../kube/object";
import { warnOfUnlisted } from "../run/undeclared";
import { withEvidence, type Found, type Search } from "../undeclared/find";
import { mayBeDeclared } from "../undeclared/inventory";
import { examinedAmong } from "../undeclared/results";
import type { Context } from "./context";
import { isKubectlApply, SETTLING_MS } from "./deployers";
import type { Feed } from "./feed";
import { findingsOf } from "./findings";
import { KindInventory, type Item } from "./inventory";
import { WorkQueue } from "./queue";

type Seen = Pick<Feed, "failure" | "isRefused" | "server">;

/** Looks out for undeclared objects in one cluster. It watches the metadata of every kind in the scope. */
export class Lookout {
  private current?: { search: Omit<Search, "today">; source: Source };
  /** In the order of discovery. Absent until that has answered. */
  private kinds?: Map<string, KindInventory>;
  private isDiscovering = false;
  private unserved?: string;
  private readonly failures = new Map<"discovery" | "evidence", ClusterError>();
  /** The UIDs of the objects to judge, and of those that the ledger has. */
  private readonly changed = new Set<string>();
  private readonly noted = new Map<string, string>();
  private readonly keys = new Set<string>();
  private redeclaredAt = -Infinity;
  private hasJudged = false;
  private isStopped = false;
  /** All that has changed is judged together, since objects are evidence for each other. */
  private readonly queue: WorkQueue<"changes">;

  constructor(private readonly context: Context) {
    this.queue = new WorkQueue(() => [this.judge()], context);
    this.queue.isPaused = false;
  }

  /** A kind that may not be listed is a warning, as for `diff`, unless what is unchecked is to fail. */
  get feeds(): Seen[] {
    const server = this.current?.search.cluster.server ?? "";
    const counts = (feed: Feed): boolean => !feed.isRefused || this.context.request.failing.has("unchecked");
    const own = [...this.failures.values()].map((failure) => ({ failure, isRefused: false, server }));
    return [...own, ...this.inventories.flatMap(({ feeds }) => feeds.filter(counts))];
  }

  get hasPassed(): boolean {
    return this.hasJudged || this.failures.size > 0;
  }

  has(key: string): boolean {
    return this.keys.has(key);
  }

  search(search: Omit<Search, "today">, source: Source, hasNewPolicy: boolean): void {
    const before = this.current?.search;
    this.current = { search, source };
    if (!before) return this.discover();
    for (const { items } of this.inventories)
      for (const { uid, found } of items.values()) {
        const [was, is] = [before, search].map((it) => it.isDeclared?.(found.object));
        if (was !== is) this.redeclaredAt = performance.now();
        if (was !== is || (!is && found.is !== "explained")) this.changed.add(uid);
      }
    // What waits was judged against the old declarations.
    for (const [uid, key] of this.noted) if (this.changed.has(uid)) this.context.ledger.withdraw(key);
    if (hasNewPolicy) this.relist();
    else this.cover();
  }

  /** Finds the kinds that the cluster has gained and lost. */
  discover(): void {
    const cluster = this.current?.search.cluster;
    if (!cluster || this.isDiscovering) return;
    this.isDiscovering = true;
    const discovery = this.attempt("discovery", async () => {
      const { kinds, unread } = await cluster.servedKinds();
      if (this.isStopped) return;
      const earlier = this.kinds ?? new Map<string, KindInventory>();
      const served = new Map(kinds.filter(mayBeDeclared).map((kind) => [groupKind(kind), kind]));
      this.kinds = new Map();
      for (const [name, kind] of served) {
        const known = earlier.get(name);
        if (known && known.kind.apiVersion !== kind.apiVersion) known.stop();
        this.kinds.set(name, known ? Object.assign(known, { kind }) : this.inventoryOf(kind));
      }
      for (const [name, inventory] of earlier) if (!served.has(name)) inventory.close();
      this.unserved = unread;
      this.cover();
    });
    void discovery.catch(this.context.crashed).finally(() => (this.isDiscovering = false));
  }

  /** After a change of the settings. Only an outline is kept of most objects, so they must be read again. */
  relist(): void {
    for (const inventory of this.inventories) inventory.reset();
    this.cover();
  }

  recheckErrors(): void {
    if (this.failures.has("discovery")) this.discover();
    if (this.failures.has("evidence")) this.queue.addLater("changes");
  }

  recheckAll(): void {
    for (const { items } of this.inventories)
      for (const { uid, text } of items.values()) if (text) this.changed.add(uid);
    this.queue.addLater("changes");
  }

  stop(): void {
    this.isStopped = true;
    for (const inventory of this.inventories) inventory.stop();
  }

  private get inventories(): KindInventory[] {
    return [...(this.kinds?.values() ?? [])];
  }

  private cover(): void {
    if (!this.current) return;
    const { cluster, namespaces, fallback } = this.current.search;
    for (const inventory of this.inventories) inventory.cover(cluster, namespaces, fallback);
    this.queue.add("changes");
  }

  private inventoryOf(kind: KindInventory["kind"]): KindInventory {
    const { context, queue, changed } = this;
    return new KindInventory(kind, {
      changed: ({ uid, found }) => {
        const isQuiet = found.is === "explained" && !context.request.explain && !this.noted.has(uid);
        if (isQuiet || this.current?.search.isDeclared?.(found.object)) return;
        changed.add(uid);
        queue.add("changes");
      },
      dropped: ({ uid }) => this.forget(uid, "It is gone, or no longer in the scope."),
      options: () => ({ policy: {}, ...this.current?.search, today: today() }),
      turned: () => {
        queue.add("changes");
        context.changed();
      },
      crashed: context.crashed,
    });
  }

  private forget(uid: string, notice: string): void {
    const key = this.noted.get(uid);
    if (key === undefined) return;
    this.noted.delete(uid);
    this.keys.delete(key);
    this.context.ledger.close(key, notice);
  }

  private async judge(): Promise<void> {
    const { current, inventories, context } = this;
    const isListing = inventories.some(({ feeds }) => feeds.some(({ hasTried }) => !hasTried));
    if (!current || !this.kinds || this.isStopped || (isListing && !this.hasJudged)) return;
    context.sources.lookAtFiles();
    const uids = new Set(this.changed);
    this.changed.clear();
    const isDone = await this.attempt("evidence", () => this.judgeAll(uids, current));
    if (!isDone) for (const uid of uids) this.changed.add(uid);
    this.hasJudged ||= isDone;
    const unlisted = inventories.filter(({ hasGaps }) => hasGaps).map(({ kind }) => groupKind(kind));
    if (!isListing) warnOfUnlisted([...unlisted.sort(), ...(this.unserved ? [this.unserved] : [])], context.streams);
    context.changed();
  }

  private async judgeAll(uids: Set<string>, current: NonNullable<Lookout["current"]>): Promise<void> {
    if (uids.size === 0) return;
    const { request, ledger } = this.context;
    const search = { ...current.search, today: today() };
    const items = this.itemsByUid();
    const subjects = subjectsAmong(items, uids, search);
    const neighbors = [...items.values()].filter(
      (it) => !it.text && !subjects.has(it) && !search.isDeclared?.(it.found.object),
    );
    const judged = [...subjects].map(({ text, found }): Found => {
      const object = text === undefined ? undefined : (JSON.parse(text) as KubeObject);
      return object ? { object, ...judgeCreation(object, search) } : found;
    });
    const outlines = [...items.values()].map(({ found }) => found.object);
    const all = await withEvidence([...judged, ...neighbors.map(({ found }) => found)], outlines, search);
    // A new reading has asked for all that is not explained again.
    if (current !== this.current || this.isStopped) return void uids.forEach((uid) => this.changed.add(uid));

    const byObject = new Map(judged.map(({ object }, index) => [object, index]));
    const found = all.filter(({ object, is }) => byObject.has(object) && (is !== "explained" || request.explain));
    const results = examinedAmong({ found, failures: [], unlisted: [] }, search.cluster, current.source);
    const [list, reportedUids] = [[...subjects], new Set<string>()];
    for (const [index, examined] of results.entries()) {
      const { object, creator } = found[index] as Found;
      const { uid, seenAt } = list[byObject.get(object) ?? -1] as Item;
      // It may have been deleted while the evidence was read.
      if (!this.inventories.some((it) => it.items.has(uid))) continue;
      const key = `${search.cluster.server}\0${uid}`;
      reportedUids.add(uid);
      this.noted.set(uid, key);
      this.keys.add(key);
      // An object with no field manager may be a stack's, whose state does not have it yet.
      const mayBeDeployed = this.hasJudged && (!creator || isKubectlApply(creator.entry));
      const settlesAt = Math.max(this.redeclaredAt, mayBeDeployed ? seenAt : -Infinity) + SETTLING_MS.file;
      const [{ reported }, findings] = [examined, findingsOf(examined, request.failing)];
      ledger.note(key, {
        reported,
        findings,
        seenAt,
        settlesAt,
        examined: request.auditLogs.length > 0 ? examined : undefined,
      });
    }
    for (const uid of new Set([...uids, ...list.map((it) => it.uid)])) {
      const object = items.get(uid)?.found.object;
      const notice =
        object && search.isDeclared?.(object)
          ? "A source declares it now."
          : "It is explained now, or out of the scope.";
      if (!reportedUids.has(uid)) this.forget(uid, notice);
    }
  }

  /** An aggregated API may serve another's objects again, as OpenShift's Projects are its Namespaces. The first counts. */
  private itemsByUid(): Map<string, Item> {
    const items = new Map<string, Item>();
    for (const inventory of this.inventories)
      for (const [uid, item] of inventory.items) if (!items.has(uid)) items.set(uid, item);
    return items;
  }

  /** @returns whether it succeeded. A failure of the cluster is the watcher's problem until the next attempt */
  private async attempt(what: "discovery" | "evidence", work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      this.failures.delete(what);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      this.failures.set(what, error);
    }
    this.context.changed();
    return !this.failures.has(what);
  }
}

/** The changed objects that are not declared. A binding brings its role into the scope, so those are judged together. */
function subjectsAmong(items: Map<string, Item>, uids: Set<string>, { isDeclared }: Search): Set<Item> {
  const isLinked = ({ text, found: { object } }: Item): boolean =>
    text !== undefined && /^(RoleBinding|ClusterRole|ClusterRoleBinding)\.rbac/.test(groupKind(object));
  const changed = [...uids].flatMap((uid) => items.get(uid) ?? []);
  const linked = changed.some(isLinked) ? [...items.values()].filter(isLinked) : [];
  return new Set([...changed, ...linked].filter(({ found }) => !isDeclared?.(found.object)));
}
