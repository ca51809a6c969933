import { setTimeout as sleep } from "node:timers/promises";
import { PAGE_SIZE, WATCH_GRACE_MS, type Cluster, type ListQuery } from "../cluster/cluster";
import { ClusterError, hasStatus, isNotAllowed } from "../cluster/errors";
import type { KubeObject } from "../kube/object";
import { uidOf } from "./keys";

export interface Listing {
  /** Absent for the whole cluster. */
  namespace?: string;
  uids: ReadonlySet<string>;
  startedAt: number;
}

export interface FeedListener {
  /** An object of a list, or one that was added or changed. */
  put(object: KubeObject): void;
  drop(object: KubeObject): void;
  /** A list is whole. What it lacks was deleted. */
  listed(listing: Listing): void;
  /** The feed has begun to see, or has failed. */
  turned(feed: Feed): void;
  /** A bug, which must end the watcher. */
  crashed(error: unknown): void;
}

export interface FeedQuery extends ListQuery {
  part?: "metadata";
}

const PAUSE_MS = { first: 500, longest: 10_000, refused: 30_000, unserved: 5000 };
/** Feeds of metadata are many, so each asks the server this many times less often. */
const METADATA_PATIENCE = 4;
/** A watch that ends sooner with no event has failed, as in client-go. */
const SHORTEST_WATCH_MS = 1000;
/** One watch that fails is an accident. After so many in a row, something such as a proxy is breaking them. */
const FAILED_WATCHES = 2;

/** One list, and a watch that goes on from it for as long as the feed lives. */
export class Feed {
  /** It has seen or failed at least once. */
  hasTried = false;
  /** Why it cannot see now. */
  failure?: ClusterError;
  private readonly ending = new AbortController();
  /** Its failure is that of a list, and not only of a watch. */
  private cannotList = false;
  private version?: string;
  private failedWatches = 0;

  constructor(
    private readonly cluster: Cluster,
    readonly query: FeedQuery,
    private readonly listener: FeedListener,
  ) {
    this.run().catch((error: unknown) => this.ending.signal.aborted || listener.crashed(error));
  }

  get server(): string {
    return this.cluster.server;
  }

  get isRefused(): boolean {
    return isNotAllowed(this.failure);
  }

  /** It may not list its objects, so it knows none of them. */
  get isGap(): boolean {
    return this.isRefused && this.cannotList;
  }

  stop(): void {
    this.ending.abort();
  }

  private get patience(): number {
    return this.query.part ? METADATA_PATIENCE : 1;
  }

  private async run(): Promise<void> {
    const pause = (ms: number) => sleep(ms * (1 + Math.random() / 2), undefined, { signal: this.ending.signal });
    for (let failures = 0; !this.ending.signal.aborted;) {
      try {
        this.version ??= await this.list();
        if (this.version === undefined) {
          this.turn(undefined);
          await pause(PAUSE_MS.unserved);
        } else if (await this.follow(this.version)) failures = 0;
        else await pause(Math.min(PAUSE_MS.first * failures++, PAUSE_MS.longest));
      } catch (error) {
        if (!(error instanceof ClusterError)) throw error;
        this.cannotList = this.version === undefined;
        // A server that comes back from a backup has older versions, and a watch from a later one would wait in silence.
        if (!hasStatus(error, 429)) this.version = undefined;
        // A 410 only asks for a new list, and a 404 may mean that the kind is gone.
        if (!hasStatus(error, 404, 410) || failures > 0) this.turn(error);
        const longest = this.isRefused ? PAUSE_MS.refused * this.patience : PAUSE_MS.longest;
        await pause(Math.min(PAUSE_MS.first * 2 ** failures++, longest));
      }
    }
  }

  /** @returns the list's version, unless the server lacks the kind */
  private async list(): Promise<string | undefined> {
    const [uids, startedAt] = [new Set<string>(), performance.now()];
    for (let token: string | undefined; ;) {
      const page = await this.cluster.page(this.query, PAGE_SIZE, token, this.query.part);
      this.ending.signal.throwIfAborted();
      for (const object of page.items) {
        uids.add(uidOf(object));
        this.listener.put(object);
      }
      token = page.next;
      if (token !== undefined) continue;
      this.listener.listed({ namespace: this.query.namespace, uids, startedAt });
      return page.resourceVersion;
    }
  }

  /**
   * Follows one watch to its end. It is short, since only its end tells a quiet cluster from a dead connection.
   * @returns whether it ended as a sound one does
   */
  private async follow(resourceVersion: string): Promise<boolean> {
    const { cluster, query, listener } = this;
    const seconds = Math.ceil((cluster.timeoutMs / 1000) * this.patience * (1 - Math.random() / 3));
    const { signal } = this.ending;
    const changes = await cluster.watch(query, { resourceVersion, seconds, part: query.part, signal });
    const startedAt = performance.now();
    if (this.failedWatches < FAILED_WATCHES) this.turn(undefined);
    let hasSpoken = false;
    let failure: ClusterError | undefined;
    try {
      for await (const { type, object } of changes) {
        signal.throwIfAborted();
        this.version = object.metadata.resourceVersion;
        if (type === "DELETED") listener.drop(object);
        else if (type !== "BOOKMARK") listener.put(object);
        hasSpoken = true;
        this.failedWatches = 0;
        this.turn(undefined);
      }
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      failure = error;
    }
    signal.throwIfAborted();
    const flaw = failure ?? this.flawOf(performance.now() - startedAt, seconds * 1000, hasSpoken);
    this.failedWatches = flaw ? this.failedWatches + 1 : 0;
    const keepsFailing = this.failedWatches >= FAILED_WATCHES;
    // Where no watch works, each new list still finds the edits.
    if (keepsFailing || (failure && !hasStatus(failure, 429))) this.version = undefined;
    this.turn(keepsFailing ? flaw : undefined);
    return !flaw;
  }

  private flawOf(lastedMs: number, askedMs: number, hasSpoken: boolean): ClusterError | undefined {
    const isCut = !hasSpoken && lastedMs < Math.min(SHORTEST_WATCH_MS, askedMs / 2);
    const isSilent = lastedMs > askedMs + WATCH_GRACE_MS / 2;
    const flaw = (isCut && "ends at once") || (isSilent && "goes silent");
    if (!flaw) return undefined;
    const message = `The watch of ${this.query.kind} at ${this.cluster.server} ${flaw}. Does a proxy not pass streams on?`;
    return new ClusterError(message, { reason: "TimedOut" });
  }

  private turn(failure: ClusterError | undefined): void {
    const isSame = this.hasTried && failure === this.failure;
    [this.hasTried, this.failure] = [true, failure];
    if (!isSame && !this.ending.signal.aborted) this.listener.turned(this);
  }
}
