import type { Cluster, ServedKind } from "../cluster/cluster";
import type { Snapshot } from "../cluster/snapshot";
import type { FieldManager } from "../drift/field-managers";
import type { ControllerWork, Evidence } from "../drift/judge/input";
import { mentionsProject } from "../drift/known/invitations";
import { mayTarget, targets, type Job } from "../drift/known/targeting";
import { isBuiltIn } from "../kube/kinds";
import { computedIn } from "../kube/lookup";
import { field, groupKind, groupOf, valueAt, type KindRef, type KubeObject } from "../kube/object";

const LEASE = { apiVersion: "coordination.k8s.io/v1", kind: "Lease" };
/** Each Node has a Lease there. */
const WITHOUT_NODES = "metadata.namespace!=kube-node-lease";
const MOST_LEASES = 2000;
/** A search for a writer of status reads this many objects of this many kinds at most, so many kinds at a time. */
const SEARCH = { objects: 200, kinds: 160, atOnce: 8 };

/**
 * Looks through a cluster for signs of controllers. It reads each list once, and never fails: what cannot be read is
 * named in the result.
 */
export class Survey {
  private readonly lists = new Map<string, Promise<ControllerWork[] | undefined>>();
  private served?: ReturnType<Cluster["servedKinds"]>;

  constructor(
    private readonly cluster: Cluster,
    private readonly snapshot: Snapshot,
  ) {}

  /** The custom resources that have a controller work on an object. */
  async targeting(live: KubeObject): Promise<Evidence["targeting"]> {
    const { namespace } = live.metadata;
    const job: Job = live.spec === undefined ? "data" : "replicas";
    if (namespace === undefined) return { objects: [] };
    const { kinds, unread } = await this.kinds();
    const candidates = kinds.filter((kind) => kind.namespaced && !isBuiltIn(kind) && mayTarget(kind, job));
    const lists = await Promise.all(candidates.map((kind) => orNothing(this.snapshot.list(kind, namespace))));
    return {
      objects: lists.flatMap((list) => list ?? []).filter((source) => targets(source, live, job)),
      unread: namesOf(candidates.filter((_, index) => !lists[index])) ?? unread,
    };
  }

  /** The Leases that these field managers renew, or else the status that they write. */
  async workOf(suspects: readonly FieldManager[], live: KubeObject): Promise<Evidence["controllers"]> {
    const { namespace } = live.metadata;
    const isSuspects = ({ manager }: ControllerWork): boolean => suspects.some(({ name }) => name === manager);
    const everywhere = await this.leases();
    const leases = everywhere ?? (namespace === undefined ? undefined : await this.leases(namespace));
    const work = (leases ?? []).filter(isSuspects);
    // A client library's name says so little that it is not worth a search.
    const open = () =>
      suspects.filter(({ name, role }) => role !== "script" && !work.some((it) => it.manager === name));
    const withoutLeases = everywhere ? undefined : { lacksLeases: true, unread: "the cluster's Leases" };
    if (open().length === 0) return { work, ...withoutLeases };

    const { kinds, unread } = await this.kinds();
    const searched = likeliestFirst(kinds, open(), live).slice(0, SEARCH.kinds);
    const refused: KindRef[] = [];
    for (let start = 0; start < searched.length && open().length > 0; start += SEARCH.atOnce) {
      const wave = searched.slice(start, start + SEARCH.atOnce);
      const lists = await Promise.all(wave.map((kind) => this.statusWriters(kind)));
      work.push(...lists.flatMap((list) => list ?? []).filter(isSuspects));
      refused.push(...wave.filter((_, index) => !lists[index]));
      // Credentials for one namespace would be refused all the rest too.
      if (!everywhere && refused.length === start + wave.length) break;
    }
    return { work, unread: namesOf(refused) ?? unread, ...withoutLeases };
  }

  private kinds(): ReturnType<Cluster["servedKinds"]> {
    return (this.served ??= this.cluster.servedKinds().catch(() => ({ kinds: [], unread: "the cluster's kinds" })));
  }

  private leases(namespace?: string): Promise<ControllerWork[] | undefined> {
    return this.readOnce(`leases ${namespace}`, async () => {
      const query = { ...LEASE, namespace, fieldSelector: WITHOUT_NODES };
      const { items } = await this.cluster.page(query, MOST_LEASES, undefined, "metadata");
      return workIn(items, "renews a Lease", (owned) => valueAt(owned, ["f:spec", "f:renewTime"]));
    });
  }

  private statusWriters({ apiVersion, kind }: KindRef): Promise<ControllerWork[] | undefined> {
    return this.readOnce(`${apiVersion} ${kind}`, async () => {
      const { items } = await this.cluster.page({ apiVersion, kind }, SEARCH.objects, undefined, "metadata");
      return workIn(items, `writes the status of a ${kind}`, (owned) => field(owned, "f:status"));
    });
  }

  private readOnce(key: string, read: () => Promise<ControllerWork[]>): Promise<ControllerWork[] | undefined> {
    return computedIn(this.lists, key, () => orNothing(read()));
  }
}

/** An aggregated API that is down must not fail a check, any more than a list that is forbidden. */
function orNothing<T>(read: Promise<T>): Promise<T | undefined> {
  return read.catch(() => undefined);
}

function workIn(objects: KubeObject[], what: string, owns: (fieldsV1: unknown) => unknown): ControllerWork[] {
  const work = objects.flatMap(({ metadata: { namespace, managedFields = [] } }) =>
    managedFields.filter(({ fieldsV1 }) => owns(fieldsV1)).map(({ manager = "" }) => ({ manager, what, namespace })),
  );
  return [...new Map(work.map((each) => [`${each.manager} ${each.namespace}`, each])).values()];
}

/** The kinds that have a status: those of the suspects' projects, of the object's own group, other custom ones, the rest. */
function likeliestFirst(kinds: ServedKind[], suspects: readonly FieldManager[], live: KubeObject): ServedKind[] {
  const rank = (kind: ServedKind): number =>
    [
      suspects.some(({ name }) => mentionsProject(name, groupOf(kind))),
      groupOf(kind) === groupOf(live),
      ["Service", "Ingress.networking.k8s.io", "Deployment.apps", "Pod"].includes(groupKind(kind)),
      !isBuiltIn(kind),
      true,
    ].indexOf(true);
  return kinds.filter(({ hasStatus }) => hasStatus).sort((a, b) => rank(a) - rank(b));
}

function namesOf(kinds: readonly KindRef[]): string | undefined {
  const [first, ...rest] = kinds.map(groupKind);
  return first && (rest.length > 0 ? `${first} and ${rest.length} more` : first);
}
