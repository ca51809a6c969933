import { resolve } from "node:path";
import { bareResult, ONLY_GENERATE_NAME, reported } from "../check/target";
import { ClusterError, type Cluster } from "../cluster/cluster";
import { parseManifests, type Manifest } from "../input/manifests";
import { isCrd } from "../kube/kinds";
import { keyOfObject, listAt, refOf, textAt, type KubeObject } from "../kube/object";
import { shareSecrets } from "../secrets/collect";
import { CommandError, failWithAll } from "../validation/problems";
import { manifestsAt, readInput } from "./files";
import type { Loading } from "./loading";
import { pathIn, type SourceOptions, type SourceStreams } from "./options";
import { wordsFor } from "./words";

interface Read extends Manifest {
  /** The argument of `-f` that led to it. */
  path: string;
}

/** A manifest with the namespace that kubectl would give it, or with why it cannot be checked. */
interface Scoped extends Read {
  error?: string;
}

/** The objects in some files, all for one cluster. */
export async function loadManifests({ options, streams, connections, source, isMixed }: Loading): Promise<void> {
  const manifests = await readAll(options, streams);
  const { cluster, namespace } = connections.connect(options);
  const defined = definedKinds(manifests);
  const scoped = withoutDuplicates(await Promise.all(manifests.map((it) => scope(it, cluster, namespace, defined))));

  for (const { object, file, line, path, error } of scoped) {
    const provenance = { source: isMixed ? path : undefined, file, line, server: cluster.server };
    if (isMixed) shareSecrets(source.secrets, { object });
    const ref = { ...refOf(object), name: object.metadata.name ?? object.metadata.generateName ?? "" };
    if (error !== undefined) {
      source.decided.push(reported(bareResult(ref, "error", error), provenance));
      source.uncompared.push({ ref, cluster });
    } else if (!object.metadata.name) {
      source.decided.push(reported(bareResult(ref, "unchecked", ONLY_GENERATE_NAME), provenance));
      source.uncompared.push({ ref, cluster, generateName: ref.name });
    } else {
      source.targets.push({ declaration: { object, origin: { kind: "manifest" } }, cluster, provenance });
    }
  }
}

async function readAll(options: SourceOptions, streams: SourceStreams): Promise<Read[]> {
  const { paths } = options;
  const absolute = (path: string): string => resolve(pathIn(options, path));
  const found = paths.map((path) => ({ path, ...manifestsAt(path, options) }));
  const files = new Map(
    found.flatMap(({ path, files }) => files.map((file) => [absolute(file), { file, path }] as const)),
  );
  const skipped = found
    .flatMap((it) => it.skipped)
    .filter((directory) => !paths.some((it) => absolute(it) === absolute(directory)));
  if (skipped.length > 0)
    streams.warn(`Not read without ${wordsFor(options).recursive}: ${skipped.join(", ").replaceAll("\n", "\\n")}`);

  const read: Read[][] = [];
  const failures: unknown[] = [];
  for (const { file, path } of files.values()) {
    try {
      const name = file === "-" ? "stdin" : file;
      const text = await readInput(file, options, streams, { streamName: name });
      read.push(parseManifests(text, name).map((manifest) => ({ ...manifest, path: path === "-" ? name : path })));
    } catch (error) {
      failures.push(error);
    }
  }
  failWithAll(failures);
  const manifests = read.flat();
  const where = paths.map((path) => (path === "-" ? "standard input" : path)).join(", ");
  if (manifests.length === 0) throw new CommandError(`No objects were found in ${where}, so nothing was checked.`);
  return manifests;
}

/** The kinds that the manifests' own CRDs define, by `apiVersion kind`, and whether each is namespaced. */
function definedKinds(manifests: Manifest[]): Map<string, boolean> {
  const definitions = manifests.filter(({ object }) => isCrd(object));
  return new Map(
    definitions.flatMap(({ object: { spec } }) =>
      listAt(spec, "versions").map((version) => [
        `${textAt(spec, "group")}/${textAt(version, "name")} ${textAt(spec, "names", "kind")}`,
        textAt(spec, "scope") !== "Cluster",
      ]),
    ),
  );
}

async function scope(
  manifest: Read,
  cluster: Cluster,
  namespace: string,
  defined: Map<string, boolean>,
): Promise<Scoped> {
  const { apiVersion, kind } = manifest.object;
  try {
    const namespaced = (await cluster.resolve(manifest.object))?.namespaced ?? defined.get(`${apiVersion} ${kind}`);
    if (namespaced === undefined) {
      const fix = "Check the spelling and the version, or install its CustomResourceDefinition.";
      return { ...manifest, error: `unknown kind: the cluster has no ${kind} in ${apiVersion}. ${fix}` };
    }
    return { ...manifest, object: inNamespace(manifest.object, namespaced ? namespace : undefined) };
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return { ...manifest, error: error.message };
  }
}

/** Charts often give a cluster-scoped object a namespace, which the server drops. */
function inNamespace(object: KubeObject, fallback: string | undefined): KubeObject {
  const { namespace, ...metadata } = object.metadata;
  return { ...object, metadata: fallback === undefined ? metadata : { ...metadata, namespace: namespace || fallback } };
}

/** Neither of two declarations can be trusted, so the object becomes one error that names both. */
function withoutDuplicates(manifests: Scoped[]): Scoped[] {
  const seen = new Map<unknown, Scoped>();
  for (const manifest of manifests) {
    const key = manifest.object.metadata.name ? keyOfObject(manifest.object) : manifest;
    const first = seen.get(key);
    const error = first && `duplicate object: it is already declared at ${first.file}:${first.line}. Keep only one.`;
    seen.set(key, first?.error ? first : { error, ...manifest });
  }
  return [...seen.values()];
}
