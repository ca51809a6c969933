import type { Cluster, ClusterSettings } from "../cluster/cluster";
import { computedIn } from "../kube/lookup";
import { Connections } from "../sources/connections";

type Connection = ReturnType<Connections["connect"]>;

/**
 * Keeps a watcher on the clusters that it began with. `kubectl config use-context` in another terminal would otherwise
 * move it at the next reading of its sources, and everything would look missing.
 */
export class PinnedConnections extends Connections {
  /** Whether to take new credentials from the kubeconfig, if they are for the same server. */
  renews = false;
  private pinned = new Map<string, Connection>();
  private used = new Map<string, Connection>();

  override connect(settings: ClusterSettings): Connection {
    const key = JSON.stringify(settings);
    return computedIn(this.used, key, () => this.choose(settings, this.pinned.get(key)));
  }

  /** Ends a reading of the sources. After one that succeeded, the clients that it did not use are dropped. */
  endReading(hasSucceeded: boolean): void {
    if (hasSucceeded) this.pinned = this.used;
    this.used = new Map();
    const kept = new Set<Cluster>([...this.pinned.values()].map(({ cluster }) => cluster));
    for (const [key, cluster] of this.clusters) if (!kept.has(cluster)) this.clusters.delete(key);
  }

  private choose(settings: ClusterSettings, pinned: Connection | undefined): Connection {
    if (!pinned) return super.connect(settings);
    const cluster = this.renews ? super.connect(settings).cluster : pinned.cluster;
    return cluster.server === pinned.cluster.server ? { ...pinned, cluster } : pinned;
  }
}
