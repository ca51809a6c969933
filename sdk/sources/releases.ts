import { today } from "../check/judge-input";
import { bareResult, releaseOn, reported, type Provenance } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { ObjectResult } from "../drift/result";
import { readRelease, type Release } from "../helm/release";
import type { Revision } from "../helm/revision";
import { RECORD_KINDS, Storage } from "../helm/storage";
import { matchesGlob } from "../kube/glob";
import { describeRelease, releaseRef, type ReleaseId } from "../kube/helm";
import { refOf, type ObjectRef } from "../kube/object";
import { CommandError, failWithAll } from "../validation/problems";
import { closestMatch } from "../validation/spelling";
import { refuseEmpty, type Loading } from "./loading";
import { parseReleaseName, type SourceOptions } from "./options";
import { wordsFor } from "./words";

/** The Helm releases that the flags name, as their records in one cluster declare them. */
export async function loadReleases(loading: Loading): Promise<void> {
  const { options, connections, source, policy } = loading;
  const { releases: names, allNamespaces } = options;
  const { cluster, namespace: fallback } = connections.connect(options);
  const storage = new Storage(cluster);
  const searches = await Promise.all(
    names.map((text) => {
      const given = parseReleaseName(text);
      if (!given) throw new CommandError(`--release does not take "${text}". Give NAME or NAMESPACE/NAME.`);
      return search({ ...given, namespace: given.namespace ?? (allNamespaces ? "*" : fallback) }, storage, options);
    }),
  );
  const failures = searches.flatMap(({ failure }) => failure ?? []);
  if (searches.some(({ isRefused }) => isRefused)) failWithAll(failures.map((failure) => new CommandError(failure)));
  refuseEmpty(loading.streams, failures);

  const provenanceOf = (id: ReleaseId): Provenance => ({
    source: loading.isMixed ? `release ${describeRelease(id)}` : undefined,
    server: cluster.server,
  });
  for (const gap of searches.flatMap(({ gaps }) => gaps))
    source.decided.push(reported(gap, provenanceOf({ namespace: gap.namespace ?? "*", name: gap.name })));
  const found = [...new Map(searches.flatMap((it) => [...it.found])).values()];
  const settings = { ignore: policy.ignore ?? [], today: today(), secrets: source.secrets };
  const unread = found.filter(({ id }) => !loading.releases.has(releaseOn(cluster.server, id)));
  const releases = await Promise.all(unread.map((it) => readRelease(it.id, it.history, storage, settings)));
  for (const release of releases) addRelease(loading, release, cluster, provenanceOf(release));
}

interface Search {
  found: Map<string, { id: ReleaseId; history: Revision[] }>;
  /** For each kind of record that may have more, and could not be listed. */
  gaps: ObjectResult[];
  /** Why nothing was found. */
  failure?: string;
  /** That may be only because records could not be listed. */
  isRefused: boolean;
}

async function search(pattern: ReleaseId, storage: Storage, options: SourceOptions): Promise<Search> {
  const isExact = !describeRelease(pattern).includes("*");
  const namespace = pattern.namespace.includes("*") ? undefined : pattern.namespace;
  const [found, gaps, names]: [Search["found"], ObjectResult[], string[]] = [new Map(), [], []];
  let refusal: string | undefined;
  for (const kind of RECORD_KINDS) {
    if (isExact && found.size > 0) break;
    const histories = await storage.histories(kind, namespace).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      refusal ??= error.message;
      const cause = `Releases that are stored in ${kind}s could not be listed. ${error.message}`;
      gaps.push(bareResult(releaseRef(pattern), kind === "Secret" ? "error" : "unchecked", cause));
      return [];
    });
    for (const history of histories) {
      const id = history.at(-1) as Revision;
      names.push(id.name);
      // As for `helm list`, a release that only has its history left is not among all of them.
      const isMatch = id.status === "uninstalled" ? id.name === pattern.name : matchesGlob(pattern.name, id.name);
      if (isMatch && matchesGlob(pattern.namespace, id.namespace) && !found.has(describeRelease(id)))
        found.set(describeRelease(id), { id, history });
    }
  }
  return {
    found,
    gaps: isExact ? [] : gaps,
    failure: found.size > 0 ? undefined : (refusal ?? noMatch(pattern, names, options)),
    isRefused: found.size === 0 && refusal !== undefined,
  };
}

function noMatch({ namespace, name }: ReleaseId, known: string[], options: SourceOptions): string {
  const match = closestMatch(name, known);
  const where = namespace === "*" ? "any namespace" : `namespace "${namespace}"`;
  const elsewhere = ` To look in every namespace, give ${wordsFor(options).allNamespaces}.`;
  const fix = match ? ` Did you mean "${match}"?` : namespace === "*" ? "" : elsewhere;
  return `No Helm release in ${where} matches "${name}".${fix}`;
}

/** Adds a release's own entry and its objects to a source. */
export function addRelease(
  { source, releases }: Loading,
  { namespace, name, entry, newest, revision, declarations, unchecked }: Release,
  cluster: Cluster,
  own: Provenance,
  selects: (ref: ObjectRef) => boolean = () => true,
): void {
  const key = releaseOn(cluster.server, { namespace, name });
  releases.add(key);
  const decide = (result: ObjectResult, provenance: Provenance): void => {
    source.decided.push(reported(result, provenance));
    source.uncompared.push({ ref: result, cluster });
  };
  const provenance = { ...own, release: revision && { namespace, name, revision: revision.number } };
  if (selects(entry) || declarations.length === 0) decide(entry, own);
  for (const result of unchecked.filter(selects)) decide(result, provenance);
  if (newest && /^(pending-|uninstalling$)/.test(newest.status)) source.underway.set(key, newest.writtenAt);
  for (const declaration of declarations.filter(({ object }) => selects(refOf(object))))
    source.targets.push({ declaration, cluster, provenance });
}
