import type { Cluster } from "../cluster/cluster";
import type { Snapshot } from "../cluster/snapshot";
import { refOf, type KindRef, type KubeObject } from "../kube/object";
import { Coverage } from "./coverage";
import { essenceOf } from "./essence";
import type { FeedListener, Listing } from "./feed";
import { namespacedName, uidOf } from "./keys";

export interface MirrorListener extends Pick<FeedListener, "turned" | "crashed"> {
  /** A wanted object has changed in more than its status, or is gone. */
  changed(name: string, live: KubeObject | undefined): void;
  /** An object that is not wanted was listed, added or changed. */
  passed(object: KubeObject): void;
}

interface Copy {
  /** As JSON, which takes a fraction of the memory. Absent when the object does not exist. */
  text?: string;
  essence?: string;
  uid?: string;
  /** Set when it was read apart from the feed, which may be behind. */
  readVersion?: number;
}

interface Slot {
  namespace?: string;
  wantedAt: number;
  /** Absent until the object was seen, or seen to be missing. */
  copy?: Copy;
}

/** The wanted objects of one kind in one cluster, by `namespacedName`, as they are now but for their status. */
export class Mirror {
  readonly coverage: Coverage;
  private slots = new Map<string, Slot>();

  constructor(
    cluster: Cluster,
    { apiVersion, kind }: KindRef,
    private readonly listener: MirrorListener,
  ) {
    this.coverage = new Coverage(
      cluster,
      { apiVersion, kind },
      {
        put: (object) => this.take(object, object),
        drop: (object) => this.take(object, undefined),
        listed: (listing) => this.listed(listing),
        turned: listener.turned,
        crashed: listener.crashed,
      },
    );
  }

  want(objects: readonly KubeObject[]): void {
    const wantedAt = performance.now();
    this.slots = new Map(
      objects.map((object) => {
        const name = namespacedName(object);
        return [name, this.slots.get(name) ?? { namespace: object.metadata.namespace, wantedAt }];
      }),
    );
    const namespaces = [...new Set(objects.map(({ metadata }) => metadata.namespace))];
    this.coverage.cover(namespaces.every((it) => it !== undefined) ? namespaces : undefined);
  }

  /** The next `read` asks the cluster. A source that has just changed may be ahead of the feed. */
  distrust(name: string): void {
    const slot = this.slots.get(name);
    if (slot) this.slots.set(name, { namespace: slot.namespace, wantedAt: performance.now() });
  }

  /** The live form of a wanted object. It costs a request only if the feed has not brought it. */
  async read(declared: KubeObject, snapshot: Snapshot): Promise<KubeObject | undefined> {
    const slot = this.slots.get(namespacedName(declared));
    if (slot?.copy) return slot.copy.text === undefined ? undefined : (JSON.parse(slot.copy.text) as KubeObject);
    const live = await snapshot.get(refOf(declared));
    // An event that came meanwhile is judged next.
    if (slot) slot.copy ??= { ...copyOf(live), readVersion: Number(live?.metadata.resourceVersion) };
    return live;
  }

  private take(object: KubeObject, live: KubeObject | undefined): void {
    const name = namespacedName(object);
    const slot = this.slots.get(name);
    if (!slot) return live && this.listener.passed(live);
    // Versions that are no numbers compare as false, and the event is taken.
    if (Number(object.metadata.resourceVersion) <= Number(slot.copy?.readVersion)) return;
    const essence = live && essenceOf(live);
    if (slot.copy && slot.copy.essence === essence) return;
    slot.copy = copyOf(live, essence);
    this.listener.changed(name, live);
  }

  private listed({ namespace, uids, startedAt }: Listing): void {
    for (const [name, slot] of this.slots) {
      if (namespace !== undefined && slot.namespace !== namespace) continue;
      const { copy } = slot;
      if (copy) copy.readVersion = undefined;
      const isGone = copy ? copy.uid !== undefined && !uids.has(copy.uid) : slot.wantedAt <= startedAt;
      if (!isGone) continue;
      slot.copy = {};
      this.listener.changed(name, undefined);
    }
  }
}

function copyOf(live: KubeObject | undefined, essence = live && essenceOf(live)): Copy {
  return live ? { text: JSON.stringify(live), essence, uid: uidOf(live) } : {};
}
