import { today } from "../check/judge-input";
import type { Examined, Source } from "../check/target";
import { ClusterError } from "../cluster/errors";
import { groupKind } from "../kube/object";
import { warnIfAbsent, warnOfUnlisted } from "../diff/undeclared";
import type { Found, Search } from "../undeclared/find";
import { mayBeDeclared } from "../undeclared/inventory";
import { examinedAmong } from "../undeclared/results";
import type { Context } from "./context";
import { isKubectlApply } from "./deployers";
import type { Feed } from "./feed";
import { findingsOf } from "./findings";
import type { Reader } from "./health";
import { KindInventory, type Item } from "./inventory";
import { WorkQueue } from "./queue";
import { judgeItems } from "./strays";
import { settlingTime } from "./waiting";

interface Assignment {
  search: Omit<Search, "today">;
  source: Source;
}

/** Looks out for undeclared objects in one cluster. It watches the metadata of every kind in the scope. */
export class Lookout {
  /** In the order of discovery. Absent until that has answered. */
  private kinds?: Map<string, KindInventory>;
  private isDiscovering = false;
  /** The API versions that are down. */
  private unread?: string;
  private readonly failures = new Map<"discovery" | "evidence", ClusterError>();
  /** The UIDs of the objects to judge. */
  private readonly changed = new Set<string>();
  /** The keys that the ledger has. */
  private readonly noted = new Set<string>();
  private redeclaredAt?: number;
  private hasJudged = false;
  private isStopped = false;
  /** All that has changed is judged together, since objects are evidence for each other. */
  private readonly queue: WorkQueue<"changes">;

  constructor(
    private assignment: Assignment,
    private readonly context: Context,
  ) {
    this.queue = new WorkQueue(() => [this.judge()], context);
    this.discover();
  }

  /** A kind that may not be listed is a warning, as for `diff`, unless what is unchecked is to fail. */
  get readers(): Reader[] {
    const { server } = this.assignment.search.cluster;
    // Some aggregated APIs have no watch at all, and are listed from time to time.
    const counts = (feed: Feed): boolean =>
      feed.isGap ? this.context.request.failing.has("unchecked") : feed.failure?.status !== 405;
    const own = [...this.failures.values()].map((failure) => ({ failure, isRefused: false, server }));
    return [...own, ...this.inventories.flatMap(({ feeds }) => feeds.filter(counts))];
  }

  get hasPassed(): boolean {
    return this.hasJudged || this.failures.size > 0;
  }

  has(key: string): boolean {
    return this.noted.has(key);
  }

  /** Takes a new reading of the sources. */
  assign(assignment: Assignment): void {
    const searches = [this.assignment.search, assignment.search];
    this.assignment = assignment;
    for (const { uid, found } of this.itemsByUid().values()) {
      const [was, is] = searches.map((search) => search.isDeclared?.(found.object));
      if (was && !is) this.redeclaredAt = performance.now();
      if (was === is && (is || found.is === "explained")) continue;
      this.changed.add(uid);
      if (was !== is) this.context.ledger.withdraw(this.keyOf(uid));
    }
    this.cover();
  }

  /** Finds the kinds that the cluster has gained and lost. */
  discover(): void {
    if (this.isDiscovering) return;
    this.isDiscovering = true;
    this.attempt("discovery", () => this.takeKinds()).then(() => (this.isDiscovering = false), this.context.crashed);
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

  recheckEvidence(): void {
    for (const { uid, found } of this.itemsByUid().values()) if (found.is !== "explained") this.changed.add(uid);
    this.queue.addLater("changes");
  }

  stop(): void {
    this.isStopped = true;
    for (const inventory of this.inventories) inventory.stop();
  }

  private get inventories(): KindInventory[] {
    return [...(this.kinds?.values() ?? [])];
  }

  /** An aggregated API may serve another's objects again, as OpenShift's Projects are its Namespaces. The first counts. */
  private itemsByUid(): Map<string, Item> {
    const items = new Map<string, Item>();
    for (const inventory of this.inventories)
      for (const [uid, item] of inventory.items) if (!items.has(uid)) items.set(uid, item);
    return items;
  }

  private keyOf(uid: string): string {
    return `${this.assignment.search.cluster.server}\0${uid}`;
  }

  private async takeKinds(): Promise<void> {
    const [{ cluster }, { request, streams }] = [this.assignment.search, this.context];
    if (!this.kinds && !request.sources.allNamespaces) await warnIfAbsent(request.sources.namespace, cluster, streams);
    const { kinds, unread } = await cluster.servedKinds();
    if (this.isStopped) return;
    const earlier = this.kinds ?? new Map<string, KindInventory>();
    [this.kinds, this.unread] = [new Map(), unread];
    for (const kind of kinds.filter(mayBeDeclared)) {
      const inventory = earlier.get(groupKind(kind)) ?? this.inventoryOf(kind);
      inventory.serveAs(kind);
      this.kinds.set(groupKind(kind), inventory);
    }
    for (const [name, inventory] of earlier) {
      if (this.kinds.has(name)) continue;
      // An API that is down lists no kinds, and its objects are still there.
      if (unread?.split(", ").includes(inventory.kind.apiVersion)) this.kinds.set(name, inventory);
      else inventory.close();
    }
    this.cover();
  }

  private cover(): void {
    const { cluster, namespaces, fallback } = this.assignment.search;
    for (const inventory of this.inventories) inventory.cover(cluster, namespaces, fallback);
    this.queue.add("changes");
  }

  private inventoryOf(kind: KindInventory["kind"]): KindInventory {
    const { context, queue, changed } = this;
    return new KindInventory(kind, {
      changed: ({ uid, found }) => {
        const isQuiet = found.is === "explained" && !context.request.explain && !this.noted.has(this.keyOf(uid));
        if (isQuiet || this.assignment.search.isDeclared?.(found.object)) return;
        changed.add(uid);
        queue.add("changes");
      },
      dropped: ({ uid }) => this.forget(uid, "It is gone, or no longer in the scope."),
      options: () => ({ ...this.assignment.search, today: today() }),
      turned: () => {
        queue.add("changes");
        context.changed();
      },
      crashed: context.crashed,
    });
  }

  private forget(uid: string, notice: string): void {
    if (this.noted.delete(this.keyOf(uid))) this.context.ledger.close(this.keyOf(uid), notice);
  }

  private async judge(): Promise<void> {
    const { inventories, context, unread } = this;
    const isListing = inventories.some(({ feeds }) => feeds.some(({ hasTried }) => !hasTried));
    if (!this.kinds || this.isStopped || (isListing && !this.hasJudged)) return;
    context.sources.lookAtFiles();
    const uids = new Set(this.changed);
    this.changed.clear();
    if (uids.size === 0 || (await this.attempt("evidence", () => this.judgeAll(uids)))) this.hasJudged = true;
    else for (const uid of uids) this.changed.add(uid);
    const unlisted = inventories.filter(({ hasGaps }) => hasGaps).map(({ kind }) => groupKind(kind));
    if (!isListing) warnOfUnlisted([...unlisted, ...(unread ? [unread] : [])].sort(), context.streams);
    context.changed();
  }

  private async judgeAll(uids: ReadonlySet<string>): Promise<void> {
    const { search, source } = this.assignment;
    const judged = await judgeItems(uids, this.itemsByUid(), { ...search, today: today() });
    // The sources may have been read again meanwhile, and objects deleted.
    const isDeclared = ({ found }: Item): boolean => this.assignment.search.isDeclared?.(found.object) ?? false;
    const isThere = ({ uid }: Item): boolean => !this.isStopped && this.inventories.some(({ items }) => items.has(uid));
    const listed: { item: Item; found: Found }[] = [];
    for (const [item, found] of judged) {
      if (isDeclared(item)) this.forget(item.uid, "A source declares it now.");
      else if (!found) this.forget(item.uid, "It is no longer in the scope.");
      else if (found.is === "explained" && !this.context.request.explain) this.forget(item.uid, "It is explained now.");
      else if (isThere(item)) listed.push({ item, found });
    }
    const findings = { found: listed.map(({ found }) => found), failures: [], unlisted: [] };
    const results = listed.length > 0 ? examinedAmong(findings, search.cluster, source) : [];
    for (const [index, { item, found }] of listed.entries()) this.note(item, found, results[index] as Examined);
  }

  private note({ uid, seenAt }: Item, { creator }: Found, examined: Examined): void {
    const { ledger, request } = this.context;
    // An object with no field manager may be a stack's, whose state does not have it yet.
    const mayBeDeployed = this.hasJudged && (!creator || isKubectlApply(creator.entry));
    const settlesAt = settlingTime({ fileChangedAt: this.redeclaredAt, appliedAt: mayBeDeployed ? seenAt : undefined });
    const findings = findingsOf(examined, request.failing);
    this.noted.add(this.keyOf(uid));
    ledger.note(this.keyOf(uid), { reported: examined.reported, findings, seenAt, settlesAt, examined });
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
