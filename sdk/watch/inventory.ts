import type { Cluster, ServedKind } from "../cluster/cluster";
import { judgeCreation, type CreationOptions } from "../drift/creation/judge";
import { groupKind, type KubeObject } from "../kube/object";
import type { Found } from "../undeclared/find";
import { Coverage } from "./coverage";
import { essenceOf } from "./essence";
import type { FeedListener } from "./feed";
import { uidOf } from "./keys";

/** An object of the scope, declared or not, judged by its own metadata. */
export interface Item {
  uid: string;
  essence: string;
  seenAt: number;
  /** Its object has only what names it, and what its neighbors are judged by. Most objects need no more. */
  found: Found;
  /** For one that is not explained, all its metadata, as JSON. */
  text?: string;
}

export interface InventoryListener extends Pick<FeedListener, "turned" | "crashed"> {
  changed(item: Item): void;
  dropped(item: Item): void;
  options(): CreationOptions;
}

/** The metadata of one kind's objects in some namespaces, as it is now. */
export class KindInventory {
  readonly items = new Map<string, Item>();
  private coverage?: Coverage;
  private namespaces?: ReadonlySet<string | undefined>;

  constructor(
    public kind: ServedKind,
    private readonly listener: InventoryListener,
  ) {}

  get feeds(): Coverage["feeds"] {
    return this.coverage?.feeds ?? [];
  }

  /** Some of the scope may not be listed. */
  get hasGaps(): boolean {
    return this.feeds.some(({ isGap }) => isGap) || (this.coverage?.isConfined === true && !this.namespaces);
  }

  /** The cluster may have come to prefer another version of the kind. */
  serveAs(kind: ServedKind): void {
    if (kind.apiVersion !== this.kind.apiVersion) this.stop();
    this.kind = kind;
  }

  /** @param namespaces undefined for all */
  cover(cluster: Cluster, namespaces: readonly string[] | undefined, fallback: readonly string[] = []): void {
    const scope = this.kind.namespaced ? namespaces : undefined;
    // A feed of the whole cluster has passed over the objects of a namespace that was not wanted then.
    const hasGrown = this.namespaces && scope?.some((it) => !this.namespaces?.has(it)) && this.coverage?.feedOf();
    if (hasGrown || this.coverage?.cluster !== cluster) this.stop();
    this.namespaces = scope && new Set(scope);
    for (const item of this.items.values()) if (!this.covers(item.found.object)) this.drop(item);
    const { apiVersion, kind } = this.kind;
    this.coverage ??= new Coverage(
      cluster,
      { apiVersion, kind, part: "metadata" },
      {
        put: (object) => this.put(object),
        drop: (object) => this.drop(this.items.get(uidOf(object))),
        listed: ({ namespace, uids }) => {
          const isListed = ({ found }: Item) =>
            namespace === undefined || found.object.metadata.namespace === namespace;
          for (const item of this.items.values()) if (isListed(item) && !uids.has(item.uid)) this.drop(item);
        },
        turned: this.listener.turned,
        crashed: this.listener.crashed,
      },
    );
    this.coverage.cover(scope, this.kind.namespaced ? fallback : []);
  }

  /** The next `cover` lists again, and judges every object anew. */
  reset(): void {
    this.stop();
    for (const item of this.items.values()) item.essence = "";
  }

  /** The kind is no longer served. */
  close(): void {
    this.stop();
    for (const item of this.items.values()) this.drop(item);
  }

  stop(): void {
    this.coverage?.stop();
    this.coverage = undefined;
  }

  private covers({ metadata }: KubeObject): boolean {
    return this.namespaces?.has(metadata.namespace) ?? true;
  }

  private put(object: KubeObject): void {
    if (!this.covers(object)) return;
    const [uid, essence] = [uidOf(object), essenceOf(object)];
    if (this.items.get(uid)?.essence === essence) return;
    const { creator, ...creation } = judgeCreation(object, this.listener.options());
    const found = { ...creation, creator: creator && { ...creator, entry: {} }, object: outlineOf(object) };
    const text = creation.is === "explained" ? undefined : JSON.stringify(object);
    const item = { uid, essence, seenAt: performance.now(), found, text };
    this.items.set(uid, item);
    this.listener.changed(item);
  }

  private drop(item: Item | undefined): void {
    if (item && this.items.delete(item.uid)) this.listener.dropped(item);
  }
}

function outlineOf(object: KubeObject): KubeObject {
  const { name, generateName, namespace, uid, creationTimestamp, labels } = object.metadata;
  const metadata = { name, generateName, namespace, uid, creationTimestamp };
  const { apiVersion, kind } = object;
  return { apiVersion, kind, metadata: groupKind(object) === "Namespace" ? { ...metadata, labels } : metadata };
}
