import { connectTo, type Cluster, type ClusterSettings } from "../cluster/cluster";
import { selectTarget } from "../cluster/kubeconfig";
import type { StderrListener } from "../cluster/plugin-stderr";
import { computedIn } from "../kube/lookup";

/** Gives one client to all sources that reach the same server as the same user, so that they share their reads. */
export class Connections {
  protected readonly clusters = new Map<string, Cluster>();

  constructor(
    private readonly signal?: AbortSignal,
    private readonly onPluginStderr?: StderrListener,
  ) {}

  /** The namespace is the default of these settings. That of the shared client may be another's. */
  connect(settings: ClusterSettings): { cluster: Cluster; namespace: string } {
    const context = selectTarget(settings);
    const key = JSON.stringify({ ...context, namespace: undefined });
    const { signal, onPluginStderr } = this;
    const cluster = computedIn(this.clusters, key, () => connectTo(context, { signal, onPluginStderr }));
    return { cluster, namespace: context.namespace };
  }
}
