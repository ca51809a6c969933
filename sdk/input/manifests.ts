import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Fields, type KubeObject, type Location, field, isFields, textAt, valueAt } from "../kube/object";
import type { Problem } from "../validation/problems";
import { placedError, readTextFile, unreadable } from "./text";
import { type YamlDocument, parseYaml } from "./yaml/yaml";

/** An object as a user wrote it, and where. It has a `metadata.name` or a `metadata.generateName`. */
export interface Manifest {
  object: KubeObject;
  file: string;
  line: number;
}

const MANIFEST_FILE = /\.(ya?ml|json)$/i;
/** Files that often sit beside manifests and have no objects. */
const PROJECT_FILE = /^(plumbline\.ya?ml|Pulumi(\..+)?\.ya?ml|package(-lock)?\.json|tsconfig\.json)$/;

/**
 * The objects in YAML or JSON text, with each `List` opened.
 * @throws InputError with the file and line of each problem, and no value from the file
 */
export function parseManifests(text: string, file: string): Manifest[] {
  const problems: Problem[] = [];
  const manifests = parseYaml(text, file).flatMap((document) =>
    objectsIn(document.value, [], { document, file, problems }),
  );
  if (problems.length > 0) throw placedError(file, problems);
  return manifests;
}

/** The objects in a file, or in a directory's YAML and JSON files. */
export function readManifests(path: string, options: { recursive?: boolean } = {}): Manifest[] {
  return manifestFiles(path, options).files.flatMap((file) => parseManifests(readTextFile(file), file));
}

/** The files that a path stands for, in order. As for kubectl, subdirectories are `skipped` unless `recursive`. */
export function manifestFiles(path: string, options: { recursive?: boolean }): { files: string[]; skipped: string[] } {
  try {
    if (!statSync(path).isDirectory()) return { files: [path], skipped: [] };
    const entries = readdirSync(path, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const found = entries.map((entry) => {
      const child = join(path, entry.name);
      if (entry.isDirectory())
        return options.recursive ? manifestFiles(child, options) : { files: [], skipped: [child] };
      return { files: MANIFEST_FILE.test(entry.name) && !PROJECT_FILE.test(entry.name) ? [child] : [], skipped: [] };
    });
    return { files: found.flatMap(({ files }) => files), skipped: found.flatMap(({ skipped }) => skipped) };
  } catch (error) {
    throw unreadable(path, error);
  }
}

interface ParsedDocument {
  document: YamlDocument;
  file: string;
  problems: Problem[];
}

function objectsIn(value: unknown, location: Location, source: ParsedDocument): Manifest[] {
  const { document, file, problems } = source;
  if (Array.isArray(value)) return value.flatMap((item, index) => objectsIn(item, [...location, index], source));
  if (isFields(value) && isList(value)) return objectsIn(itemsOf(value), [...location, "items"], source);
  const faults = faultsOf(value);
  for (const [place, message] of faults) {
    problems.push({ path: `${file}:${document.lineOf([...location, ...place])}`, message });
  }
  return faults.length > 0 ? [] : [{ object: value as KubeObject, file, line: document.lineOf(location) }];
}

/** A custom kind's name may end in "List" too, but then it has no `items`. */
function isList(value: Fields): boolean {
  const kind = textAt(value, "kind") ?? "";
  return kind === "List" || (kind.endsWith("List") && (Array.isArray(value.items) || value.items === null));
}

/** The items of a typed list, such as a PodList from the server, do not state their own kind. */
function itemsOf({ apiVersion, kind, items }: Fields): unknown {
  if (!Array.isArray(items) || kind === "List") return items ?? [];
  const itemKind = String(kind).slice(0, -"List".length);
  return items.map((item: unknown) => (isFields(item) ? { apiVersion, kind: itemKind, ...item } : item));
}

type Fault = [Location, string];

function faultsOf(value: unknown): Fault[] {
  if (!isFields(value) || !("apiVersion" in value || "kind" in value)) {
    return [[[], "this is not a Kubernetes object: it has no apiVersion and kind."]];
  }
  if (textAt(value, "apiVersion")?.startsWith("kustomize.config.k8s.io/")) {
    return [[[], "this is input for Kustomize. Check its output: kubectl kustomize DIR | plumbline diff -f -"]];
  }
  if (value.kind === undefined && "name" in value && "version" in value) {
    return [[[], "this is a Helm chart. Check a release of it: plumbline diff --release NAME"]];
  }
  const generated = valueAt(value, ["metadata", "name"]) == null && textAt(value, "metadata", "generateName");
  const required: Location[] = [["apiVersion"], ["kind"], ...(generated ? [] : [["metadata", "name"]])];
  const missing = required.filter((place) => (valueAt(value, place) ?? "") === "");
  const notMaps = ["labels", "annotations"].filter((key) => !isFields(field(value.metadata, key) ?? {}));
  const texts = [...required, ["metadata", "namespace"], ...keysAt(value, "labels"), ...keysAt(value, "annotations")];
  return [
    ...missing.map((place): Fault => [place, `${place.join(".")} is missing.`]),
    ...notMaps.map((key): Fault => [["metadata", key], `metadata.${key} must be a mapping of keys to text.`]),
    ...texts
      .filter((place) => typeof (valueAt(value, place) ?? "") !== "string")
      .map((place): Fault => [place, `${place.join(".")} must be text. Put the value in quotes.`]),
  ];
}

function keysAt(object: Fields, map: string): Location[] {
  const entries = field(object.metadata, map);
  return isFields(entries) ? Object.keys(entries).map((key) => ["metadata", map, key]) : [];
}
