import { today } from "../check/judge-input";
import { bareResult, reported, type Provenance, type Source } from "../check/target";
import { connect, type Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { ObjectResult } from "../drift/result";
import type { DriftPolicy } from "../drift/settings";
import { readRelease, type Release } from "../helm/release";
import type { Revision } from "../helm/revision";
import { RECORD_KINDS, Storage } from "../helm/storage";
import { matchesGlob } from "../kube/glob";
import { describeRelease, releaseRef, type ReleaseId } from "../kube/helm";
import { refOf, type ObjectRef } from "../kube/object";
import { SecretSet } from "../secrets/secret-set";
import { CommandError } from "../validation/problems";
import { closestMatch } from "../validation/spelling";
import type { ReleasesOptions } from "./options";

/** The Helm releases with these names, as their records in one cluster declare them. */
export async function loadReleases(options: ReleasesOptions, { ignore = [] }: DriftPolicy): Promise<Source> {
  const { kubeconfig, context, names, allNamespaces } = options;
  const cluster = await connect({ kubeconfig, context, namespace: options.namespace });
  const storage = new Storage(cluster);
  const searches = await Promise.all(
    names.map((text) => {
      const [name = "", namespace = allNamespaces ? "*" : cluster.defaultNamespace] = text.split("/").reverse();
      if (text.split("/").length > 2 || !name || !namespace)
        throw new CommandError(`--release does not take "${text}". Give NAME or NAMESPACE/NAME.`);
      return search({ namespace, name }, storage);
    }),
  );
  const failures = new Set(searches.flatMap(({ failure }) => failure ?? []));
  if (failures.size > 0) throw new CommandError([...failures].join("\nerror: "));

  const source: Source = { targets: [], decided: [], secrets: new SecretSet() };
  for (const gap of searches.flatMap(({ gaps }) => gaps))
    source.decided.push(reported(gap, { server: cluster.server }));
  const found = new Map(searches.flatMap((it) => [...it.found]));
  const settings = { ignore, today: today(), secrets: source.secrets };
  const releases = await Promise.all(
    [...found.values()].map((it) => readRelease(it.id, it.history, storage, settings)),
  );
  for (const release of releases) addRelease(source, release, cluster);
  return source;
}

interface Search {
  found: Map<string, { id: ReleaseId; history: Revision[] }>;
  /** For each kind of record that may have more, and could not be listed. */
  gaps: ObjectResult[];
  /** Why nothing was found. */
  failure?: string;
}

async function search(pattern: ReleaseId, storage: Storage): Promise<Search> {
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
    failure: found.size > 0 ? undefined : (refusal ?? noMatch(pattern, names)),
  };
}

function noMatch({ namespace, name }: ReleaseId, known: string[]): string {
  const match = closestMatch(name, known);
  const where = namespace === "*" ? "any namespace" : `namespace "${namespace}"`;
  const fix = match ? ` Did you mean "${match}"?` : namespace === "*" ? "" : " To look in every namespace, give -A.";
  return `No Helm release in ${where} matches "${name}".${fix}`;
}

/** Adds a release's own entry and its objects to a source. */
export function addRelease(
  source: Source,
  { namespace, name, entry, revision, declarations, unchecked }: Release,
  cluster: Cluster,
  {
    selects = () => true,
    ...resource
  }: Pick<Provenance, "urn" | "sourcePosition"> & { selects?(ref: ObjectRef): boolean } = {},
): void {
  const own: Provenance = { ...resource, server: cluster.server };
  const provenance = { ...own, release: revision && { namespace, name, revision: revision.number } };
  if (selects(entry) || declarations.length === 0) source.decided.push(reported(entry, own));
  for (const result of unchecked.filter(selects)) source.decided.push(reported(result, provenance));
  for (const declaration of declarations.filter(({ object }) => selects(refOf(object))))
    source.targets.push({ declaration, cluster, provenance });
}
