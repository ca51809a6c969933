import { setTimeout as sleep } from "node:timers/promises";
import { computedIn } from "../kube/lookup";
import { field, type Fields, groupKind, groupOf, type KindRef, listAt, textAt } from "../kube/object";
import { hasStatus } from "./errors";
import type { Transport } from "./transport";

export interface Resource {
  plural: string;
  namespaced: boolean;
}

/** A kind that can be listed, in its group's preferred version. */
export interface ServedKind extends KindRef, Resource {
  /** It has the subresource `status`. */
  hasStatus: boolean;
  /** False for what the server only computes, such as metrics. */
  canCreate: boolean;
}

type Kinds = ReadonlyMap<string, Resource>;

const API_VERSION = /^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9][a-z0-9-]*$/;
/** While a CRD is being added or removed, its group is listed for a moment but not served. */
const SETTLING_ATTEMPTS = 3;
/** `v2` is from Kubernetes 1.30. */
const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(",");

export function groupPath(apiVersion: string): string {
  return `${groupOf({ apiVersion }) === "" ? "/api" : "/apis"}/${apiVersion}`;
}

/** Asks only about the group versions in use, so that one whose discovery is down does not affect the others. */
export class Discovery {
  private readonly known = new Map<string, Kinds>();
  private readonly reading = new Map<string, Promise<Kinds>>();

  constructor(
    private readonly transport: Transport,
    private readonly onNewKinds: (apiVersion: string) => void,
  ) {}

  async resolve(ref: KindRef): Promise<Resource | undefined> {
    return this.known.get(ref.apiVersion)?.get(ref.kind) ?? this.recheck(ref);
  }

  /** Asks the server, whatever is remembered. Callers that ask together share one request. */
  async recheck({ apiVersion, kind }: KindRef): Promise<Resource | undefined> {
    if (!API_VERSION.test(apiVersion)) return undefined;
    const reading = computedIn(this.reading, apiVersion, () =>
      this.read(apiVersion)
        .then((resources) => this.remember(apiVersion, kindsOf(resources)))
        .finally(() => this.reading.delete(apiVersion)),
    );
    return (await reading).get(kind);
  }

  async findKind(spelling: string): Promise<KindRef | undefined> {
    const [name = "", ...rest] = spelling.toLowerCase().split(".");
    const search = async (apiVersion: string): Promise<KindRef | undefined> => {
      const resources = await this.read(apiVersion);
      const kind = textAt(
        resources.find((resource) => spellingsOf(resource).includes(name)),
        "kind",
      );
      return kind === undefined ? undefined : { apiVersion, kind };
    };
    const qualifier = rest.join(".");
    const core = qualifier === "" || qualifier === "v1" || qualifier === "v1." ? await search("v1") : undefined;
    if (core) return core;

    const groups = listAt(await this.fetch("/apis", "APIGroupList", "the cluster"), "groups");
    const candidates = groups.flatMap(versionsOf).filter((apiVersion) => {
      const [group = "", version] = apiVersion.split("/");
      // As with kubectl, the start of a group will do: `ingresses.networking`.
      return qualifier === "" || [group, `${version}.${group}`].some((full) => `${full}.`.startsWith(`${qualifier}.`));
    });
    const results = await Promise.allSettled(candidates.map(search));
    const found = results.find((result) => result.status === "fulfilled" && result.value);
    // Without a match, a group that is down may be the one that has the kind.
    const outcome = found ?? results.find((result) => result.status === "rejected");
    if (outcome?.status === "rejected") throw outcome.reason;
    return outcome?.value;
  }

  /** Every kind of the cluster, by aggregated discovery. `unread` names the group versions that it has lost touch with. */
  async servedKinds(): Promise<{ kinds: ServedKind[]; unread?: string }> {
    const lists = await Promise.all(
      ["/api", "/apis"].map((path) => this.fetch(path, "APIGroupDiscoveryList", "the cluster", AGGREGATED)),
    );
    const versions = lists.flatMap((list) => listAt(list, "items")).flatMap(aggregatedVersionsOf);
    for (const { apiVersion, kinds, isStale } of versions) {
      if (!isStale && !this.known.has(apiVersion))
        this.known.set(apiVersion, new Map(kinds.map((it) => [it.kind, it])));
    }
    // A group's versions come in the order of preference.
    const preferred = new Map(
      versions
        .flatMap(({ kinds }) => kinds)
        .reverse()
        .map((kind) => [groupKind(kind), kind]),
    );
    const stale = versions.filter(({ isStale }) => isStale).map(({ apiVersion }) => apiVersion);
    return { kinds: [...preferred.values()].reverse(), unread: stale.join(", ") || undefined };
  }

  private remember(apiVersion: string, kinds: Kinds): Kinds {
    const before = this.known.get(apiVersion);
    if (before && [...kinds.keys()].some((kind) => !before.has(kind))) this.onNewKinds(apiVersion);
    this.known.set(apiVersion, kinds);
    return kinds;
  }

  private async read(apiVersion: string): Promise<unknown[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        return resourcesOf(await this.fetch(groupPath(apiVersion), "APIResourceList", apiVersion));
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
        // Kubernetes' 404 for an unknown group is plain text, like a proxy's, so only its list of groups can tell.
        if (!(await this.isListed(apiVersion))) return [];
        if (attempt === SETTLING_ATTEMPTS) throw error;
        await sleep(this.transport.tuning.backoffMs * 2 ** attempt);
      }
    }
  }

  private async isListed(apiVersion: string): Promise<boolean> {
    if (groupOf({ apiVersion }) === "") {
      return listAt(await this.fetch("/api", "APIVersions", apiVersion), "versions").includes(apiVersion);
    }
    return listAt(await this.fetch("/apis", "APIGroupList", apiVersion), "groups")
      .flatMap(versionsOf)
      .includes(apiVersion);
  }

  private fetch(path: string, kind: string, subject: string, accept?: string): Promise<Fields> {
    return this.transport.send({
      method: "GET",
      path,
      accept,
      action: `discover the kinds of ${subject}`,
      permission: `get the non-resource URL ${path}`,
      repeatable: true,
      expect: (body) => body.kind === kind,
    });
  }
}

/** A group's API versions, the preferred one first. */
function versionsOf(group: unknown): string[] {
  const versions = [field(group, "preferredVersion"), ...listAt(group, "versions")];
  return [...new Set(versions.flatMap((version) => textAt(version, "groupVersion") ?? []))];
}

/** Without subresources, such as `pods/status`. Readable ones come first, since OpenShift has two for a Template. */
function resourcesOf(list: Fields): unknown[] {
  const isReadable = (resource: unknown): boolean => listAt(resource, "verbs").includes("get");
  return listAt(list, "resources")
    .filter((resource) => textAt(resource, "name")?.includes("/") === false)
    .sort((a, b) => Number(isReadable(b)) - Number(isReadable(a)));
}

function aggregatedVersionsOf(group: unknown): { apiVersion: string; kinds: ServedKind[]; isStale: boolean }[] {
  return listAt(group, "versions").map((version) => {
    const apiVersion = [textAt(group, "metadata", "name"), textAt(version, "version")].filter(Boolean).join("/");
    const kinds = listAt(version, "resources")
      .filter((resource) => listAt(resource, "verbs").includes("list"))
      .map((resource) => ({
        apiVersion,
        kind: textAt(resource, "responseKind", "kind") ?? "",
        plural: textAt(resource, "resource") ?? "",
        namespaced: field(resource, "scope") === "Namespaced",
        canCreate: listAt(resource, "verbs").includes("create"),
        hasStatus: listAt(resource, "subresources").some((it) => field(it, "subresource") === "status"),
      }));
    return { apiVersion, kinds, isStale: field(version, "freshness") === "Stale" };
  });
}

function spellingsOf(resource: unknown): unknown[] {
  const names = ["name", "singularName", "kind"].map((key) => textAt(resource, key)?.toLowerCase() || undefined);
  return [...names, ...listAt(resource, "shortNames")];
}

function kindsOf(resources: unknown[]): Kinds {
  const kinds = new Map<string, Resource>();
  for (const resource of resources) {
    const plural = textAt(resource, "name");
    const kind = textAt(resource, "kind");
    if (!plural || !kind || kinds.has(kind)) continue;
    kinds.set(kind, { plural, namespaced: field(resource, "namespaced") === true });
  }
  return kinds;
}
