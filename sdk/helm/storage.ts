import type { Cluster } from "../cluster/cluster";
import { unlessForbidden } from "../cluster/errors";
import { describeRelease, type ReleaseId } from "../kube/helm";
import { computedIn, groupBy } from "../kube/lookup";
import { decodeRecord, RecordError, type ReleaseRecord } from "./record";
import { revisionOf, type Revision } from "./revision";

/** The kinds in which Helm keeps its records. Its `sql` and `memory` drivers leave nothing in the cluster. */
export const RECORD_KINDS = ["Secret", "ConfigMap"] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];

/** Helm's records in one cluster. It reads each list and each record once, so a new one sees them as they are now. */
export class Storage {
  private readonly lists = new Map<string, Promise<Revision[][]>>();
  private readonly records = new Map<Revision, Promise<ReleaseRecord>>();

  constructor(readonly cluster: Cluster) {}

  /**
   * The revisions of each release, oldest first, from one list of metadata.
   * @param namespace undefined for all
   */
  histories(kind: RecordKind, namespace: string | undefined, name?: string): Promise<Revision[][]> {
    const key = JSON.stringify([kind, namespace, name]);
    return computedIn(this.lists, key, () => this.list(kind, namespace, name));
  }

  /**
   * One release's revisions, oldest first. Both kinds are searched, since the environment may have chosen the driver.
   * @throws RecordError for a driver that keeps them outside the cluster
   */
  async historyOf({ namespace, name }: ReleaseId, driver = "secret"): Promise<Revision[]> {
    if (!/^(secret|configmap)s?$/.test(driver))
      throw new RecordError(`Helm's ${driver} driver keeps no record in the cluster.`);
    const [chosen, other] = driver.startsWith("secret") ? RECORD_KINDS : (["ConfigMap", "Secret"] as const);
    const [history] = await this.histories(chosen, namespace, name);
    return history ?? (await unlessForbidden(this.histories(other, namespace, name)))?.[0] ?? [];
  }

  /** Whether no revision has come or gone since this one was the newest. It reads the cluster again. */
  async isNewest({ record, namespace, name, uid }: Revision): Promise<boolean> {
    const [history] = await this.list(record.kind, namespace, name);
    const newest = history?.at(-1);
    return newest !== undefined && newest.uid === uid && !newest.status.startsWith("uninstall");
  }

  read(revision: Revision): Promise<ReleaseRecord> {
    return computedIn(this.records, revision, () => this.fetch(revision));
  }

  private async fetch({ record }: Revision): Promise<ReleaseRecord> {
    const stored = await this.cluster.get(record);
    if (!stored) throw new RecordError(`Helm's record ${record.name} was deleted a moment ago. Try again.`);
    return decodeRecord(stored);
  }

  private async list(kind: string, namespace: string | undefined, name?: string): Promise<Revision[][]> {
    const labelSelector = name === undefined ? "owner=helm" : `owner=helm,name=${name}`;
    const records = await this.cluster.list({ apiVersion: "v1", kind, namespace, labelSelector }, "metadata");
    const revisions = records.flatMap((it) => revisionOf(it) ?? []).sort((a, b) => a.number - b.number);
    return [...groupBy(revisions, describeRelease).values()];
  }
}
