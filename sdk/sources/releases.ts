import { today } from "../check/judge-input";
import { bareResult, reported, type Provenance, type Source } from "../check/target";
import { connect, type Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { DriftPolicy } from "../drift/settings";
import { readRelease, type Release } from "../helm/release";
import type { Revision } from "../helm/revision";
import { RECORD_KINDS, Storage } from "../helm/storage";
import { matchesAnyGlob, matchesGlob } from "../kube/glob";
import { describeRelease, releaseRef } from "../kube/helm";
import { refOf, type ObjectRef } from "../kube/object";
import { SecretSet } from "../secrets/secret-set";
import { CommandError } from "../validation/problems";
import { closestMatch } from "../validation/spelling";
import type { ReleasesOptions } from "./options";

/** The Helm releases with these names, as their records in one cluster declare them. */
export async function loadReleases(options: ReleasesOptions, { ignore = [] }: DriftPolicy): Promise<Source> {
  const { kubeconfig, context, names, allNamespaces } = options;
  const cluster = await connect({ kubeconfig, context, namespace: options.namespace });
  const namespace = allNamespaces ? undefined : cluster.defaultNamespace;
  const storage = new Storage(cluster);
  const source: Source = { targets: [], decided: [], secrets: new SecretSet() };

  const found = new Map<string, { newest: Revision; history: Revision[] }>();
  const isFound = (pattern: string): boolean => [...found.values()].some((it) => matchesGlob(pattern, it.newest.name));
  const refusals = new Map<string, Error>();
  for (const kind of RECORD_KINDS) {
    if (namespace !== undefined && names.every((name) => !name.includes("*") && isFound(name))) break;
    const histories = await storage.histories(kind, namespace).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      refusals.set(kind, error);
      return [];
    });
    for (const history of histories) {
      const newest = history.at(-1) as Revision;
      // As for `helm list`, a release that only has its history left is not among all of them.
      const isWanted = newest.status !== "uninstalled" || names.includes(newest.name);
      if (isWanted && !found.has(describeRelease(newest))) found.set(describeRelease(newest), { newest, history });
    }
  }

  const unmatched = names.filter((name) => !isFound(name));
  if (unmatched.length > 0) {
    const known = [...found.values()].map(({ newest }) => newest.name);
    throw (
      [...refusals.values()][0] ??
      new CommandError(unmatched.map((it) => noMatch(it, namespace, known)).join("\nerror: "))
    );
  }
  const isComplete = namespace !== undefined && !names.some((name) => name.includes("*"));
  for (const [kind, { message }] of isComplete ? [] : refusals) {
    const ref = { ...releaseRef({ namespace: "", name: "*" }), namespace };
    const status = kind === "Secret" ? "error" : "unchecked";
    const result = bareResult(ref, status, `Releases that are stored in ${kind}s could not be listed. ${message}`);
    source.decided.push(reported(result, { server: cluster.server }));
  }

  const wanted = [...found.values()].filter(({ newest }) => matchesAnyGlob(names, newest.name));
  const settings = { ignore, today: today(), secrets: source.secrets };
  const releases = await Promise.all(wanted.map((it) => readRelease(it.newest, it.history, storage, settings)));
  for (const release of releases) addRelease(source, release, cluster);
  return source;
}

function noMatch(pattern: string, namespace: string | undefined, known: string[]): string {
  const match = closestMatch(pattern, known);
  const where = namespace === undefined ? "any namespace" : `namespace "${namespace}"`;
  const fix = match
    ? ` Did you mean "${match}"?`
    : namespace === undefined
      ? ""
      : " Give its namespace with -n, or -A.";
  return `No Helm release in ${where} matches "${pattern}".${fix}`;
}

/** Adds a release's own entry and its objects to a source. */
export function addRelease(
  source: Source,
  { namespace, name, entry, revision, declarations, unchecked }: Release,
  cluster: Cluster,
  { urn, selects = () => true }: { urn?: string; selects?(ref: ObjectRef): boolean } = {},
): void {
  const own: Provenance = { urn, server: cluster.server };
  const provenance = { ...own, release: revision && { namespace, name, revision: revision.number } };
  if (selects(entry) || declarations.length === 0) source.decided.push(reported(entry, own));
  for (const result of unchecked.filter(selects)) source.decided.push(reported(result, provenance));
  for (const declaration of declarations.filter(({ object }) => selects(refOf(object))))
    source.targets.push({ declaration, cluster, provenance });
}
