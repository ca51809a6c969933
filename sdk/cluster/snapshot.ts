import { setImmediate as nextTurn } from "node:timers/promises";
import { computedIn } from "../kube/lookup";
import type { KindRef, KubeObject, ObjectRef } from "../kube/object";
import { AcrossNamespaces } from "./across-namespaces";
import { PAGE_SIZE, type Cluster, type ListQuery } from "./cluster";
import { hasStatus, isNotAllowed } from "./errors";

export interface SnapshotOptions {
  /** How long a read is remembered. @default 10000 */
  maxAgeMs?: number;
}

type Reader = Pick<Cluster, "defaultNamespace" | "resolve" | "get" | "list" | "page">;
type Objects = ReadonlyMap<string, KubeObject>;

const SMALLEST_PAGE = 50;
/** About how many items of a list cost as much as one request for one object. */
const ITEMS_PER_REQUEST = 50;
/** Taken as the rest of a list whose server does not count it. */
const UNCOUNTED_ITEMS = 2000;

/**
 * Batched, remembered reads. Callers share the objects, and must not change them. An answer, absence included, can be
 * `maxAgeMs` old, so read from the cluster again before a write.
 */
export class Snapshot {
  private readonly collections = new Map<string, Collection>();
  private readonly kinds = new Map<string, AcrossNamespaces>();
  private readonly maxAgeMs: number;

  constructor(
    private readonly cluster: Reader,
    { maxAgeMs = 10_000 }: SnapshotOptions = {},
  ) {
    this.maxAgeMs = maxAgeMs;
  }

  /** Undefined when the object or its kind does not exist. */
  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    const query = await this.queryFor(ref, ref.namespace || this.cluster.defaultNamespace);
    if (!query) return undefined;
    const listed = await this.listedWithOthers(query, ref.name);
    return (listed ?? this.collection(query)).get(ref.name);
  }

  /** Without a namespace, those of every namespace. Where listing is forbidden it fails with status 403. */
  async list(kind: KindRef, namespace?: string): Promise<KubeObject[]> {
    const query = await this.queryFor(kind, namespace);
    if (!query) return [];
    return [...((await this.listedWithOthers(query)) ?? (await this.collection(query).all())).values()];
  }

  /** Names objects that will be asked for one after another, so that they are read as if together. It reads nothing. */
  expect(refs: Iterable<ObjectRef>): void {
    for (const ref of refs) if (ref.namespace) this.acrossNamespaces(ref).want(ref.namespace, ref.name);
  }

  private async queryFor({ apiVersion, kind }: KindRef, namespace?: string): Promise<ListQuery | undefined> {
    const resource = await this.cluster.resolve({ apiVersion, kind });
    return resource && { apiVersion, kind, namespace: (resource.namespaced && namespace) || undefined };
  }

  /** A namespace's objects by name, if they come from a list of every namespace. */
  private async listedWithOthers(query: ListQuery, name?: string) {
    // Who wants nothing remembered may just have written, and must not join a list that began for other namespaces.
    if (query.namespace === undefined || this.maxAgeMs === 0 || this.remembered(query)) return undefined;
    const across = this.acrossNamespaces(query);
    across.want(query.namespace, name);
    const listed = await across.read();
    return listed && (listed.get(query.namespace) ?? new Map<string, KubeObject>());
  }

  private acrossNamespaces({ apiVersion, kind }: KindRef): AcrossNamespaces {
    const key = collectionKey({ apiVersion, kind });
    const known = this.kinds.get(key) ?? new AcrossNamespaces(this.cluster, { apiVersion, kind });
    const across = known.age() > this.maxAgeMs ? known.renewed() : known;
    this.kinds.set(key, across);
    return across;
  }

  private remembered(query: ListQuery): Collection | undefined {
    const collection = this.collections.get(collectionKey(query));
    return collection && collection.age() <= this.maxAgeMs ? collection : undefined;
  }

  private collection(query: ListQuery): Collection {
    const collection = this.remembered(query) ?? new Collection(this.cluster, query);
    this.collections.set(collectionKey(query), collection);
    return collection;
  }
}

function collectionKey({ apiVersion, kind, namespace = "" }: ListQuery): string {
  return `${apiVersion} ${kind} ${namespace}`;
}

interface FirstPage {
  objects: Objects;
  remaining: number;
  /** Why the kind cannot be listed here. */
  refusal?: unknown;
}

/**
 * One kind in one namespace. A small first page usually holds all of it, and otherwise tells its size. Objects beyond
 * that page are read singly, until so many are wanted that the whole list is cheaper.
 */
class Collection {
  private readonly wanted = new Map<string, Promise<KubeObject | undefined>>();
  private first?: Promise<FirstPage>;
  private whole?: Promise<Objects>;
  private readAt?: number;

  constructor(
    private readonly cluster: Reader,
    private readonly query: ListQuery,
  ) {}

  age(): number {
    return this.readAt === undefined ? 0 : performance.now() - this.readAt;
  }

  get(name: string): Promise<KubeObject | undefined> {
    return computedIn(this.wanted, name, () => this.find(name));
  }

  all(): Promise<Objects> {
    return (this.whole ??= this.readWhole());
  }

  private async find(name: string): Promise<KubeObject | undefined> {
    const { objects, remaining, refusal } = await this.firstPage();
    const key = keyOf(this.query.namespace, name);
    if (refusal) return this.cluster.get({ ...this.query, name });
    if (objects.has(key) || remaining === 0) return objects.get(key);
    if (!this.whole && this.wanted.size * ITEMS_PER_REQUEST < remaining) {
      try {
        return await this.cluster.get({ ...this.query, name });
      } catch (error) {
        // A role can allow list without get.
        if (!hasStatus(error, 403)) throw error;
      }
    }
    return (await this.all()).get(key);
  }

  private firstPage(): Promise<FirstPage> {
    return (this.first ??= this.readFirstPage());
  }

  private async readFirstPage(): Promise<FirstPage> {
    // Let the rest of this turn's callers arrive, since their number sets the size of the page.
    await nextTurn();
    const limit = this.whole ? PAGE_SIZE : Math.min(Math.max(this.wanted.size * 3, SMALLEST_PAGE), PAGE_SIZE);
    try {
      const { items, next, remaining } = await this.cluster.page(this.query, limit);
      return { objects: byName(items), remaining: next ? remaining || UNCOUNTED_ITEMS : 0 };
    } catch (error) {
      if (isNotAllowed(error)) return { objects: new Map(), remaining: Infinity, refusal: error };
      throw error;
    } finally {
      this.readAt = performance.now();
    }
  }

  private async readWhole(): Promise<Objects> {
    const { objects, remaining, refusal } = await this.firstPage();
    if (refusal) throw refusal;
    if (remaining === 0) return objects;
    // From the start, because the first page's token may be old, and would give the list as it was then.
    this.readAt = undefined;
    try {
      return byName(await this.cluster.list(this.query));
    } finally {
      this.readAt = performance.now();
    }
  }
}

function keyOf(namespace: string | undefined, name: string | undefined): string {
  return `${namespace ?? ""}/${name}`;
}

function byName(items: KubeObject[]): Objects {
  return new Map(items.map((item) => [keyOf(item.metadata.namespace, item.metadata.name), item]));
}
