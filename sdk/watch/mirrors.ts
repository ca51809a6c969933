import type { Target } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { groupBy } from "../kube/lookup";
import type { KindRef, KubeObject } from "../kube/object";
import type { Feed } from "./feed";
import { namespacedName } from "./keys";
import { Mirror, type MirrorListener } from "./mirror";

export interface MirrorsListener<Entry> extends Omit<MirrorListener, "changed" | "turned"> {
  changed(entry: Entry, live: KubeObject | undefined): void;
  /** Their feed has begun to see, or has failed. */
  turned(entries: Entry[]): void;
}

interface Group<Entry> {
  mirror: Mirror;
  /** A resource and its patches have one name. */
  byName: Map<string, Entry[]>;
}

/** A mirror for each kind in each cluster that has declared objects. */
export class Mirrors<Entry extends { target: Target }> {
  private groups = new Map<Cluster, Map<string, Group<Entry>>>();

  constructor(private readonly listener: MirrorsListener<Entry>) {}

  get all(): Mirror[] {
    return [...this.groups.values()].flatMap((kinds) => [...kinds.values()].map(({ mirror }) => mirror));
  }

  of({ cluster, declaration }: Target): Mirror | undefined {
    return this.groups.get(cluster)?.get(kindKeyOf(declaration.object))?.mirror;
  }

  feedOf(target: Target): Feed | undefined {
    return this.of(target)?.coverage.feedOf(target.declaration.object.metadata.namespace);
  }

  /** Watches these entries' objects, and no others. What is watched already is not listed again. */
  want(entries: Iterable<Entry>): void {
    const [earlier, unwanted] = [this.groups, new Set(this.all)];
    const objectOf = ({ target }: Entry): KubeObject => target.declaration.object;
    this.groups = new Map();
    for (const [cluster, inCluster] of groupBy(entries, ({ target }) => target.cluster)) {
      const kinds = new Map<string, Group<Entry>>();
      this.groups.set(cluster, kinds);
      for (const [kindKey, ofKind] of groupBy(inCluster, (entry) => kindKeyOf(objectOf(entry)))) {
        const mirror = earlier.get(cluster)?.get(kindKey)?.mirror ?? this.start(cluster, objectOf(ofKind[0]));
        kinds.set(kindKey, { mirror, byName: groupBy(ofKind, (entry) => namespacedName(objectOf(entry))) });
        mirror.want(ofKind.map(objectOf));
        unwanted.delete(mirror);
      }
    }
    for (const mirror of unwanted) mirror.coverage.stop();
  }

  private start(cluster: Cluster, kind: KindRef): Mirror {
    const { listener } = this;
    const kindKey = kindKeyOf(kind);
    const byName = () => this.groups.get(cluster)?.get(kindKey)?.byName ?? new Map<string, Entry[]>();
    return new Mirror(cluster, kind, {
      ...listener,
      changed: (name, live) => {
        for (const entry of byName().get(name) ?? []) listener.changed(entry, live);
      },
      turned: ({ query: { namespace } }) => {
        const covered = [...byName()].filter(([name]) => !namespace || name.startsWith(`${namespace}/`));
        listener.turned(covered.flatMap(([, entries]) => entries));
      },
    });
  }
}

function kindKeyOf({ apiVersion, kind }: KindRef): string {
  return `${apiVersion} ${kind}`;
}
