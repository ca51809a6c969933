import { isRelease } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { RECORD_KINDS } from "../helm/storage";
import { recordedBy } from "../kube/helm";
import { CRD_KIND } from "../kube/kinds";
import type { KubeObject } from "../kube/object";
import type { Context } from "./context";
import { Coverage } from "./coverage";
import type { FeedQuery } from "./feed";
import type { Reading } from "./sources";

const CRDS: FeedQuery = { ...CRD_KIND, part: "metadata" };
/** Discovery and the OpenAPI documents follow a CustomResourceDefinition after a moment. */
const PUBLISHING_MS = 1500;

/**
 * Watches what tells that the sources or the cluster's kinds have changed: Helm's records, and
 * CustomResourceDefinitions. Where that is forbidden, the watcher's slower rounds find the change.
 */
export class Signals {
  private coverages = new Map<Cluster, Map<string, Coverage>>();
  private releases = new Set<string>();
  private readonly groups = new Map<string, number>();

  constructor(private readonly context: Context) {}

  declare({ source }: Reading): void {
    const { request, sources } = this.context;
    const earlier = this.coverages;
    this.coverages = new Map();
    const clusters = new Set([...source.targets, ...source.uncompared].flatMap(({ cluster }) => cluster ?? []));
    const releases = source.uncompared.filter(({ ref }) => isRelease(ref));
    this.releases = new Set(releases.map(({ ref }) => ref.name));
    const { releases: patterns, allNamespaces } = request.sources;
    const spansNamespaces = patterns.some((it) => (it.includes("/") ? /\*.*\//.test(it) : allNamespaces));
    for (const cluster of clusters) {
      const coverages = new Map<string, Coverage>();
      this.coverages.set(cluster, coverages);
      const coverageOf = (query: FeedQuery, changed: (object: KubeObject, isListing: boolean) => void): Coverage => {
        const coverage = earlier.get(cluster)?.get(query.kind) ?? this.start(cluster, query, changed);
        coverages.set(query.kind, coverage);
        return coverage;
      };
      coverageOf(CRDS, (crd, isListing) => isListing || this.crdChanged(crd)).cover(undefined);
      const namespaces = [...new Set(releases.flatMap((it) => (it.cluster === cluster && it.ref.namespace) || []))];
      for (const kind of RECORD_KINDS) {
        const query: FeedQuery = { apiVersion: "v1", kind, labelSelector: "owner=helm", part: "metadata" };
        // A record of the first list may be newer than the reading, too.
        const coverage = coverageOf(query, (record) => this.concerns(record) && sources.invalidate());
        coverage.cover(spansNamespaces && namespaces.length > 0 ? undefined : namespaces, namespaces);
      }
    }
    for (const [cluster, coverages] of earlier)
      if (!this.coverages.has(cluster)) for (const it of coverages.values()) it.stop();
  }

  /** The API groups whose definitions have changed, each once it has been published. */
  takeChangedGroups(): Set<string> {
    const due = [...this.groups].flatMap(([group, at]) => (performance.now() >= at + PUBLISHING_MS ? group : []));
    for (const group of due) this.groups.delete(group);
    return new Set(due);
  }

  stop(): void {
    for (const coverages of this.coverages.values()) for (const coverage of coverages.values()) coverage.stop();
  }

  private start(
    cluster: Cluster,
    query: FeedQuery,
    changed: (object: KubeObject, isListing: boolean) => void,
  ): Coverage {
    let isFirstList = true;
    return new Coverage(cluster, query, {
      put: (object) => changed(object, isFirstList),
      drop: (object) => changed(object, false),
      listed: () => void (isFirstList = false),
      turned: () => undefined,
      crashed: this.context.crashed,
    });
  }

  private crdChanged({ metadata: { name = "" } }: KubeObject): void {
    this.groups.set(name.slice(name.indexOf(".") + 1), performance.now());
  }

  private concerns(record: KubeObject): boolean {
    const name = recordedBy(record)?.name;
    return (
      name !== undefined &&
      (this.releases.has(name) || this.context.request.sources.releases.some((it) => it.includes("*")))
    );
  }
}
