import { resolve } from "node:path";
import { bareResult, reported, type Source } from "../check/target";
import { ClusterError, connect, type Cluster } from "../cluster/cluster";
import { manifestFiles, parseManifests, type Manifest } from "../input/manifests";
import { readTextFile, readTextStream } from "../input/text";
import { isCrd } from "../kube/kinds";
import { groupKind, listAt, refOf, textAt, type KubeObject } from "../kube/object";
import { SecretSet } from "../secrets/secret-set";
import { CommandError, InputError } from "../validation/problems";
import type { ManifestOptions, SourceStreams } from "./options";

/** A manifest with the namespace that kubectl would give it, or with why it cannot be checked. */
interface Scoped extends Manifest {
  error?: string;
}

/** The objects in some files, all for one cluster. */
export async function loadManifests(options: ManifestOptions, streams: SourceStreams): Promise<Source> {
  const manifests = await readAll(options, streams);
  const { kubeconfig, context, namespace } = options;
  const cluster = await connect({ kubeconfig, context, namespace });
  const defined = definedKinds(manifests);
  const scoped = withoutDuplicates(await Promise.all(manifests.map((it) => scope(it, cluster, defined))));

  const source: Source = { targets: [], decided: [], secrets: new SecretSet() };
  for (const { object, file, line, error } of scoped) {
    const provenance = { file, line, server: cluster.server };
    const ref = { ...refOf(object), name: object.metadata.name ?? object.metadata.generateName ?? "" };
    if (error !== undefined) {
      source.decided.push(reported(bareResult(ref, "error", error), provenance));
    } else if (!object.metadata.name) {
      const notice = "It has only a generateName, so there is no telling which object it became.";
      source.decided.push(reported(bareResult(ref, "unchecked", notice), provenance));
    } else {
      source.targets.push({ declaration: { object, origin: { kind: "manifest" } }, cluster, provenance });
    }
  }
  return source;
}

async function readAll({ paths, recursive }: ManifestOptions, streams: SourceStreams): Promise<Manifest[]> {
  const found = paths.map((path) =>
    path === "-" ? { files: [path], skipped: [] } : manifestFiles(path, { recursive }),
  );
  const files = new Map(found.flatMap((it) => it.files).map((file) => [resolve(file), file]));
  const skipped = found
    .flatMap((it) => it.skipped)
    .filter((directory) => !paths.some((it) => resolve(it) === resolve(directory)));
  if (skipped.length > 0) streams.warn(`Not read without -R: ${skipped.join(", ").replaceAll("\n", "\\n")}`);

  const read: Manifest[][] = [];
  const faults: string[] = [];
  for (const file of files.values()) {
    try {
      const name = file === "-" ? "stdin" : file;
      read.push(parseManifests(file === "-" ? await readTextStream(streams.input(), name) : readTextFile(file), name));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new CommandError(faults.join("\nerror: "));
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

async function scope(manifest: Manifest, cluster: Cluster, defined: Map<string, boolean>): Promise<Scoped> {
  const { apiVersion, kind } = manifest.object;
  try {
    const namespaced = (await cluster.resolve(manifest.object))?.namespaced ?? defined.get(`${apiVersion} ${kind}`);
    if (namespaced === undefined) {
      const fix = "Check the spelling and the version, or install its CustomResourceDefinition.";
      return { ...manifest, error: `unknown kind: the cluster has no ${kind} in ${apiVersion}. ${fix}` };
    }
    return { ...manifest, object: inNamespace(manifest.object, namespaced ? cluster.defaultNamespace : undefined) };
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
    const { namespace, name } = manifest.object.metadata;
    const key = name ? JSON.stringify([groupKind(manifest.object), namespace, name]) : manifest;
    const first = seen.get(key);
    const error = first && `duplicate object: it is already declared at ${first.file}:${first.line}. Keep only one.`;
    seen.set(key, first?.error ? first : { error, ...manifest });
  }
  return [...seen.values()];
}
