import { hash } from "node:crypto";
import { field, isFields, textAt, valueAt, type KubeObject, type Location } from "../../kube/object";
import { overlaps, startsWith } from "../../kube/path";
import { placesIn } from "../../kube/path-pattern";
import { PULUMI_MANAGERS } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { isForeign, managersOf, ownersOf } from "../field-managers";
import { rulesFromIgnoreChanges } from "../ignore-rules";

/** Whether the declaration at a place is still what was last deployed. */
export type History = (location: Location) => "same" | "changed" | "unknown";

export const NO_HISTORY: History = () => "unknown";

const VERSION = "1";
const HASH_LENGTH = 6;
/** Keeps the annotation under 800 characters. A workload's whole declaration usually fits. */
const MOST_HASHES = 128;

interface Node {
  label: string;
  at: Location;
  value: unknown;
}

/**
 * Hashes of a declaration and of its parts, level by level while they fit: `1.<levels>.<hashes>`.
 * Secret values are left out, so nothing can be learnt of them. So are those under `ignoreChanges`, which are not deployed.
 */
export function fingerprintOf(
  declared: KubeObject,
  secrets: readonly Location[],
  ignoreChanges: readonly string[] = [],
): string {
  const omitted = [...secrets, ...ignoredPlaces(declared, ignoreChanges)];
  const hashes: string[] = [];
  let levels = 0;
  let nodes: Node[] = [{ label: "", at: [], value: configurationOf(declared) }];
  while (nodes.length > 0 && hashes.length + nodes.length <= MOST_HASHES) {
    hashes.push(...nodes.map((node) => hashOf(node, omitted)));
    nodes = nodes.flatMap((node) => (omitted.some((place) => startsWith(node.at, place)) ? [] : childrenOf(node)));
    levels++;
  }
  return [VERSION, nodes.length === 0 ? "all" : levels, hashes.join("")].join(".");
}

/** The fingerprint on a live object, and the Pulumi resource's field manager that applied it. */
export function recordedFingerprint(
  live: KubeObject,
  key: string,
): { fingerprint: string; fieldManager?: string } | undefined {
  const fingerprint = textAt(live, "metadata", "annotations", key);
  if (fingerprint === undefined) return undefined;
  const managers = managersOf(live, live, { deployers: PULUMI_MANAGERS });
  const owner = ownersOf(managers, { path: ["metadata", "annotations", key], atomicFrom: Infinity }).find(
    (manager) => !isForeign(manager),
  );
  // `kubectl rollout undo` brings back an older one. A copy of the whole object has the right one.
  if (owner === undefined && managers.some((manager) => !isForeign(manager))) return undefined;
  return { fingerprint, fieldManager: owner?.entry.operation === "Apply" ? owner.name : undefined };
}

/** Undefined when the text is not a fingerprint in a format that this version knows. */
export function historyFrom(
  fingerprint: string | undefined,
  declared: KubeObject,
  secrets: readonly Location[],
  ignoreChanges: readonly string[] = [],
): History | undefined {
  const [, depth, text] = /^1\.(all|\d+)\.((?:[\w-]{6})+)$/.exec(fingerprint ?? "") ?? [];
  if (text === undefined) return undefined;
  const hashes = new Set(text.match(/.{6}/g));
  const levels = depth === "all" ? Infinity : Number(depth);
  const root: Node = { label: "", at: [], value: configurationOf(declared) };
  const ignored = ignoredPlaces(declared, ignoreChanges);
  // The fingerprint may be older than the `ignoreChanges`.
  const isRecorded = (node: Node): boolean =>
    hashes.has(hashOf(node, secrets)) || (ignored.length > 0 && hashes.has(hashOf(node, [...secrets, ...ignored])));
  const unchanged = isRecorded(root);

  return (location) => {
    if (secrets.some((secret) => startsWith(location, secret))) return "unknown";
    if (unchanged) return "same";
    let node = root;
    for (const step of location) {
      if (valueAt(node.value, [step]) === undefined || node.at.length + 1 >= levels) return "unknown";
      node = childOf(node, step);
      if (isRecorded(node)) return "same";
    }
    return location.length > 0 && secrets.some((secret) => overlaps(location, secret)) ? "unknown" : "changed";
  };
}

function ignoredPlaces(declared: KubeObject, ignoreChanges: readonly string[]): Location[] {
  return rulesFromIgnoreChanges(ignoreChanges).flatMap(({ pattern }) => placesIn(declared, pattern));
}

/** The name and namespace are left out: they say which object it is, and an auto-name is not known beforehand. */
function configurationOf(declared: KubeObject): unknown {
  const { labels, annotations, finalizers, ownerReferences } = declared.metadata;
  const metadata = { labels, annotations, finalizers, ownerReferences };
  return { ...declared, apiVersion: undefined, kind: undefined, metadata };
}

function childrenOf(node: Node): Node[] {
  const { value } = node;
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(isFields(value) ? value : {}).sort();
  return steps.map((step) => childOf(node, step)).filter((child) => child.value != null);
}

/** Items go by name where they have one, so that a new item does not change its neighbours. */
function childOf({ label, at, value }: Node, step: string | number): Node {
  const child = valueAt(value, [step]);
  const name = typeof step === "number" ? field(child, "name") : undefined;
  const isUnique =
    typeof name === "string" &&
    Array.isArray(value) &&
    value.filter((item) => field(item, "name") === name).length === 1;
  return { label: `${label}/${JSON.stringify(isUnique ? [name] : step)}`, at: [...at, step], value: child };
}

function hashOf(node: Node, secrets: readonly Location[]): string {
  const hidesName = secrets.some((secret) => secret.at(-1) === "name" && startsWith(node.at, secret.slice(0, -1)));
  const text = `${hidesName ? JSON.stringify(node.at) : node.label}=${canonical(node.value, node.at, secrets)}`;
  return hash("sha256", text, "base64url").slice(0, HASH_LENGTH);
}

function canonical(value: unknown, at: Location, secrets: readonly Location[]): string {
  const inside = secrets.filter((secret) => overlaps(at, secret));
  if (inside.some((secret) => secret.length <= at.length)) return "secret";
  if (value === UNKNOWN) return "unknown";
  const part = (child: unknown, step: string | number): string =>
    canonical(child, inside.length > 0 ? [...at, step] : at, inside);
  if (Array.isArray(value)) return `[${value.map(part).join()}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const names = Object.keys(value).filter((name) => value[name] != null);
  return `{${names
    .sort()
    .map((name) => `${JSON.stringify(name)}:${part(value[name], name)}`)
    .join()}}`;
}
