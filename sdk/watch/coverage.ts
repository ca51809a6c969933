import { MANY_NAMESPACES, type Cluster } from "../cluster/cluster";
import { Feed, type FeedListener, type FeedQuery } from "./feed";

/** A server that has just started refuses everyone for a moment. So many refusals in a row take about ten seconds. */
const LASTING_REFUSALS = 5;
const EVERYWHERE = "";

/** The feeds of one kind that cover some namespaces: one for each, or one for all where they are many and it is allowed. */
export class Coverage {
  /** The credentials may not list or watch this kind across the cluster. */
  isConfined = false;
  private readonly byNamespace = new Map<string, Feed>();
  /** For each feed that has worked, how often it has been refused since. */
  private readonly refusals = new WeakMap<Feed, number>();
  private namespaces?: readonly string[];
  private fallback: readonly string[] = [];

  constructor(
    readonly cluster: Cluster,
    readonly query: FeedQuery,
    private readonly listener: FeedListener,
  ) {}

  get feeds(): Feed[] {
    return [...this.byNamespace.values()];
  }

  feedOf(namespace = EVERYWHERE): Feed | undefined {
    return this.byNamespace.get(EVERYWHERE) ?? this.byNamespace.get(namespace);
  }

  /**
   * @param namespaces undefined for the whole cluster, or for a kind that has no namespaces
   * @param fallback where to look if the whole cluster is forbidden
   */
  cover(namespaces: readonly string[] | undefined, fallback: readonly string[] = []): void {
    [this.namespaces, this.fallback] = [namespaces, fallback];
    const isWide = namespaces === undefined || namespaces.length >= MANY_NAMESPACES;
    const wanted = new Set(isWide && !this.isConfined ? [EVERYWHERE] : (namespaces ?? fallback));
    for (const [namespace, feed] of this.byNamespace) {
      if (wanted.has(namespace)) continue;
      feed.stop();
      this.byNamespace.delete(namespace);
    }
    const listener = { ...this.listener, turned: (feed: Feed) => this.turned(feed) };
    for (const namespace of wanted) {
      if (this.byNamespace.has(namespace)) continue;
      const query = { ...this.query, namespace: namespace || undefined };
      this.byNamespace.set(namespace, new Feed(this.cluster, query, listener));
    }
  }

  stop(): void {
    this.cover([]);
  }

  private turned(feed: Feed): void {
    const refusals = feed.isRefused ? (this.refusals.get(feed) ?? Infinity) + 1 : 0;
    if (!feed.failure || this.refusals.has(feed)) this.refusals.set(feed, refusals);
    // A feed that has seen the whole cluster reports its failure, and does not shrink to the fallback.
    const elsewhere = this.namespaces ?? (this.refusals.has(feed) ? [] : this.fallback);
    const isWide = feed.query.namespace === undefined;
    if (!isWide || elsewhere.length === 0 || refusals < LASTING_REFUSALS) return this.listener.turned(feed);
    this.isConfined = true;
    this.cover(this.namespaces, this.fallback);
  }
}
