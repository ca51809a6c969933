import type { Source } from "../../check/target";
import { ClusterError, type Cluster } from "../../cluster/cluster";
import { unlessForbidden } from "../../cluster/errors";
import { Snapshot } from "../../cluster/snapshot";
import { choose, DELETED, type Candidate } from "../../export/choice";
import { summarizeChoices, type Chosen } from "../../export/summary";
import { tierOf, TIERS } from "../../kube/creation-order";
import { describeRef, groupKind, refOf, type KindRef, type KubeObject, type ObjectRef } from "../../kube/object";
import { warnOfUnlisted } from "../../diff/undeclared";
import { secretsAmong } from "../../secrets/exported";
import { SecretSet } from "../../secrets/secret-set";
import type { Findings } from "../../undeclared/find";
import { examinedAmong } from "../../undeclared/results";
import { CommandError } from "../../validation/problems";
import { streamsOf } from "../check-source";
import type { Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { ExportFlag } from "../usage";
import { candidatesIn, scopeOf } from "./scope";
import { connectAsTold, kindsNamed, type Selection } from "./selection";

type Args = Arguments<ExportFlag>;

/** A candidate, and the choice about it. `ref` is safe to show. */
type Met = Chosen & { cluster: Cluster; object: KubeObject; error?: string };

/** Helm's records are large, and repeat whole manifests. */
const SECRETS = { apiVersion: "v1", kind: "Secret", fieldSelector: "type!=helm.sh/release.v1" };

/** What people and scripts made, of these kinds or of any. */
export async function selectBySearch(spellings: string[], args: Args, terminal: Terminal): Promise<Selection> {
  const { searches, source } = await scopeOf(args, terminal);
  // The cluster of a provider that cannot be read is not searched.
  const sourceErrors = source.decided.flatMap(({ error }) => error ?? []);
  if (searches.length === 0 && sourceErrors.length > 0) throw new CommandError([...new Set(sourceErrors)].join("\n"));
  const clusters = searches.map(({ cluster }) => cluster);
  const kinds = [...(await kindsNamed(spellings, clusters)).values()];
  terminal.progress("Looking for objects...");
  const results = await Promise.all(searches.map(async (it) => ({ ...it, ...(await candidatesIn(it, kinds, args)) })));
  const met = results.flatMap((it) => choicesIn(it, it.cluster, source, args.has("undeclared")));
  const cluster = soleCluster(met.filter(({ takes }) => takes));

  const read = cluster ? await readTaken(cluster, met, kinds) : met;
  const objects = read.filter(({ takes, error }) => takes && !error).map(({ object }) => object);
  const beside = cluster ? await secretsBeside(cluster, read) : { secrets: [], unread: [] };
  const secrets = secretsAmong(objects, beside.secrets, source.secrets);

  const unlisted = [...new Set(results.flatMap((it) => it.unlisted))];
  if (kinds.length === 0) warnOfUnlisted(unlisted, streamsOf(terminal));
  const chosen = read
    .filter(({ error }) => !error)
    .map((it) => ({ ...it, reason: it.reason && secrets.mask(it.reason) }));
  return {
    objects: cluster ? inCreationOrder(objects).map((live) => ({ cluster, live })) : [],
    secrets,
    notes: [
      ...summarizeChoices(chosen),
      ...(beside.unread.length > 0
        ? [
            `warning: The Secrets of ${beside.unread.join(", ")} may not be listed, so copies of their values are not masked.`,
          ]
        : []),
      ...(cluster && args.has("undeclared") ? await noteOfOtherCluster(cluster, args) : []),
    ],
    errors: [
      ...sourceErrors,
      ...(kinds.length > 0 && unlisted.length > 0 ? [`These credentials may not list ${unlisted.join(", ")}.`] : []),
      ...results.flatMap(({ failures }) => failures.map(({ error }) => error.message)),
      ...read.flatMap(({ error }) => error ?? []),
    ],
    urns: [...source.targets.map(({ provenance }) => provenance), ...source.decided].flatMap(({ urn }) => urn ?? []),
  };
}

function choicesIn(findings: Findings, cluster: Cluster, source: Source, onlyFindings: boolean): Met[] {
  // Names are printed, but for those that Pulumi marks as secret.
  const examined = examinedAmong(findings, cluster, { ...source, secrets: new SecretSet() });
  const results = new Map(examined.map(({ live, reported }) => [live, reported]));
  return findings.found.map((found: Candidate): Met => {
    const { object } = found;
    const ref = results.get(object) ?? refOf(object);
    const choice = choose({ ...found, reason: results.get(object)?.ignored[0]?.reason }, onlyFindings);
    const isSecret = choice.takes && describeRef(ref) !== describeRef(refOf(object));
    const error = isSecret
      ? `${describeRef(ref)} has a name that is secret in its stack. Export it by that name.`
      : undefined;
    return { ...choice, ref, cluster, object, error };
  });
}

/** A manifest does not say which cluster it is for, and a program would import all from one. */
function soleCluster(taken: readonly Met[]): Cluster | undefined {
  const servers = [...new Set(taken.map(({ cluster }) => cluster.server))];
  if (servers.length <= 1) return taken[0]?.cluster;
  throw new CommandError(
    `The objects are in ${servers.length} clusters: ${servers.join(", ")}. ` +
      "Export one at a time: give only its sources, or --provider NAME.",
  );
}

/** With each object that is taken read whole, in the version that was asked for. */
function readTaken(cluster: Cluster, met: readonly Met[], kinds: readonly KindRef[]): Promise<Met[]> {
  const snapshot = new Snapshot(cluster);
  const read = async (it: Met): Promise<Met> => {
    if (!it.takes || it.error) return it;
    const ref: ObjectRef = { ...refOf(it.object), ...kinds.find((kind) => groupKind(kind) === groupKind(it.object)) };
    try {
      const object = await snapshot.get(ref);
      // One that has taken its name since may be anyone's.
      const isThere = object && object.metadata.uid === it.object.metadata.uid && !object.metadata.deletionTimestamp;
      return isThere ? { ...it, object } : { ...it, ...DELETED };
    } catch (error) {
      if (error instanceof ClusterError) return { ...it, error: error.message };
      throw error;
    }
  };
  return Promise.all(met.map(read));
}

/** Whoever made a Secret, a person may have pasted its value into the objects beside it. */
async function secretsBeside(
  cluster: Cluster,
  met: readonly Met[],
): Promise<{ secrets: KubeObject[]; unread: string[] }> {
  const taken = met.filter(({ takes, error }) => takes && !error);
  const namespaces = [...new Set(taken.flatMap(({ object }) => object.metadata.namespace ?? []))];
  const lists = await Promise.all(
    namespaces.map((namespace) => unlessForbidden(cluster.list({ ...SECRETS, namespace }))),
  );
  return { secrets: lists.flatMap((list) => list ?? []), unread: namespaces.filter((_, index) => !lists[index]) };
}

/** A stack's provider can have a kubeconfig of its own. */
async function noteOfOtherCluster({ server }: Cluster, args: Args): Promise<string[]> {
  const usual = await connectAsTold(args).catch(() => undefined);
  if (usual?.server === server) return [];
  return [
    `warning: The objects are on ${server}, which is not the kubeconfig's cluster. Deploy them with its provider.`,
  ];
}

function inCreationOrder(objects: readonly KubeObject[]): KubeObject[] {
  const keyOf = (it: KubeObject): string =>
    [TIERS.indexOf(tierOf(it)), groupKind(it), it.metadata.namespace, it.metadata.name].join("\0");
  return objects.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
