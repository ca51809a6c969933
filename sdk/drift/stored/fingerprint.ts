import { hash, scryptSync } from "node:crypto";
import { indexOfLocations } from "../../kube/location-index";
import { isWithin, overlapsAny } from "../../kube/locations";
import { computedIn, groupBy, itemsByName, remembered } from "../../kube/lookup";
import { field, isFields, valueAt, type KubeObject, type Location } from "../../kube/object";
import { placesIn } from "../../kube/path-pattern";
import { UNKNOWN } from "../../kube/unknown";
import { rulesFromIgnoreChanges } from "../ignore-rules";

// A refresh overwrites a resource's stored inputs with live values. The fingerprint, in an annotation, is what then
// still tells whether the program has changed. Its format is `1.<levels>.<hashes>.<revision>`.

/** Whether the declaration at a place is the one that has this fingerprint. */
export type FingerprintMatch = (location: Location) => "same" | "changed" | "unknown";

const VERSION = "1";
const FORMAT = /^1\.(all|\d+)\.((?:[\w-]{6})+)(?:\.(\d+))?$/;
const HASH_LENGTH = 6;
/** Keeps the levels under 800 characters. A workload's whole declaration usually fits. */
const MOST_HASHES = 128;

/** The canonical texts of maps and lists with no secret in them. Each is part of the text at every level above it. */
type Texts = Map<object, string>;

interface Node {
  label: string;
  at: Location;
  value: unknown;
  children?: Map<string | number, Node>;
}

/**
 * Hashes of a declaration and of its parts, level by level while they fit.
 * Secret values are left out, so nothing can be learnt of them. So are those under `ignoreChanges`, which are not deployed.
 * @param more places to hash beyond those levels, even if the declaration has nothing there
 */
export function fingerprintOf(
  declared: KubeObject,
  secrets: readonly Location[],
  ignoreChanges: readonly string[] = [],
  more: readonly Location[] = [],
): string {
  const omitted = [...secrets, ...ignoredPlaces(declared, ignoreChanges)];
  const isOmitted = (location: Location): boolean => isWithin(location, omitted);
  const texts: Texts = new Map();
  const hashOfNode = remembered((node: Node) => hashOf(node, omitted, texts));
  const root = rootOf(declared);
  const hashes: string[] = [];
  let levels = 0;
  let nodes = [root];
  while (nodes.length > 0 && hashes.length + nodes.length <= MOST_HASHES) {
    hashes.push(...nodes.map(hashOfNode));
    nodes = nodes.flatMap((node) => (isOmitted(node.at) ? [] : childrenOf(node)));
    levels++;
  }
  const further = more
    .filter((location) => !isOmitted(location))
    .map((location) => hashOfNode(location.reduce(childOf, root)))
    .filter((each) => !hashes.includes(each));
  return [VERSION, nodes.length === 0 ? "all" : levels, [...hashes, ...new Set(further)].join("")].join(".");
}

/**
 * The annotation's value for one write. The revision makes it differ from the last write's even when only a secret has
 * changed, so that a write which failed, or which the state missed, can be seen.
 */
export function revised(fingerprint: string, seals: readonly string[], previous: string | undefined): string {
  return `${fingerprint}${seals.join("")}.${revisionOf(previous) + 1}`;
}

export function revisionOf(fingerprint: string | undefined): number {
  return Number(FORMAT.exec(fingerprint ?? "")?.[3] ?? 0);
}

/**
 * The one hash that a secret enters: that of a declared value, together with the edit that an update kept in its place.
 * Without it the next run would have to take the edit for an earlier declaration, and undo it. It is slow and salted.
 */
export function sealOf(declared: unknown, kept: unknown, uid: string): string {
  return scryptSync(canonical([declared, kept], 0, [], new Map()), uid, HASH_LENGTH)
    .toString("base64url")
    .slice(0, HASH_LENGTH);
}

/** Empty when the text is not a fingerprint in a format that this version knows. */
export function hashesIn(fingerprint: string | undefined): Set<string> {
  return new Set(FORMAT.exec(fingerprint ?? "")?.[2]?.match(/.{6}/g));
}

/** Undefined when the text is not a fingerprint in a format that this version knows. */
export function matchFingerprint(
  fingerprint: string | undefined,
  declared: KubeObject,
  secrets: readonly Location[],
  ignoreChanges: readonly string[] = [],
): FingerprintMatch | undefined {
  const depth = FORMAT.exec(fingerprint ?? "")?.[1];
  if (depth === undefined) return undefined;
  const hashes = hashesIn(fingerprint);
  const levels = depth === "all" ? Infinity : Number(depth);
  const root = rootOf(declared);
  const ignored = ignoredPlaces(declared, ignoreChanges);
  // The fingerprint may be older than the `ignoreChanges`.
  const omissions = ignored.length > 0 ? [secrets, [...secrets, ...ignored]] : [secrets];
  const texts: Texts = new Map();
  const isRecorded = remembered((node: Node) => omissions.some((omitted) => hashes.has(hashOf(node, omitted, texts))));
  const unchanged = isRecorded(root);

  return (location) => {
    if (isWithin(location, secrets)) return "unknown";
    if (unchanged) return "same";
    let node = root;
    for (const step of location) {
      if (step === -1) return "unknown";
      node = childOf(node, step);
      if (isRecorded(node)) return "same";
    }
    const wouldBeRecorded = node.value !== undefined && location.length < levels;
    const hasSecret = location.length > 0 && overlapsAny(location, secrets);
    return wouldBeRecorded && !hasSecret ? "changed" : "unknown";
  };
}

function ignoredPlaces(declared: KubeObject, ignoreChanges: readonly string[]): Location[] {
  return rulesFromIgnoreChanges(ignoreChanges).flatMap(({ pattern }) => placesIn(declared, pattern));
}

/** The name and namespace are left out: they say which object it is, and an auto-name is not known beforehand. */
function rootOf(declared: KubeObject): Node {
  const { labels, annotations, finalizers, ownerReferences } = declared.metadata;
  const metadata = { labels, annotations, finalizers, ownerReferences };
  return { label: "", at: [], value: { ...declared, apiVersion: undefined, kind: undefined, metadata } };
}

function childrenOf(node: Node): Node[] {
  const { value } = node;
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(isFields(value) ? value : {}).sort();
  return steps.map((step) => childOf(node, step)).filter((child) => child.value != null);
}

function childOf(node: Node, step: string | number): Node {
  return computedIn((node.children ??= new Map<string | number, Node>()), step, () => newChild(node, step));
}

/** Items go by name where they have one, so that a new item does not change its neighbours. */
function newChild({ label, at, value }: Node, step: string | number): Node {
  const child = valueAt(value, [step]);
  const name = typeof step === "number" ? field(child, "name") : undefined;
  const isUnique = typeof name === "string" && Array.isArray(value) && itemsByName(value).get(name)?.length === 1;
  return { label: `${label}/${JSON.stringify(isUnique ? [name] : step)}`, at: [...at, step], value: child };
}

const secretlyNamed = remembered((secrets: readonly Location[]) =>
  indexOfLocations(secrets.filter((secret) => secret.at(-1) === "name").map((secret) => secret.slice(0, -1))),
);

function hashOf({ label, at, value }: Node, secrets: readonly Location[], texts: Texts): string {
  const hidesName = secrets.length > 0 && secretlyNamed(secrets).hasAround(at);
  const inside = secrets.length > 0 ? indexOfLocations(secrets).overlapping(at) : [];
  const text = `${hidesName ? JSON.stringify(at) : label}=${canonical(value, at.length, inside, texts)}`;
  return hash("sha256", text, "base64url").slice(0, HASH_LENGTH);
}

/** @param secrets those that are in the value, or around it */
function canonical(value: unknown, depth: number, secrets: readonly Location[], texts: Texts): string {
  if (secrets.some((secret) => secret.length <= depth)) return "secret";
  if (value === UNKNOWN) return "unknown";
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (secrets.length > 0) return ofParts(value, depth, secrets, texts);
  return computedIn(texts, value, () => ofParts(value, depth, secrets, texts));
}

function ofParts(value: object, depth: number, secrets: readonly Location[], texts: Texts): string {
  const byStep = secrets.length > 0 ? groupBy(secrets, (secret) => secret[depth]) : undefined;
  const part = (child: unknown, step: string | number): string =>
    canonical(child, depth + 1, byStep?.get(step) ?? [], texts);
  if (!isFields(value)) return `[${(value as unknown[]).map(part).join()}]`;
  const names = Object.keys(value).filter((name) => value[name] != null);
  return `{${names
    .sort()
    .map((name) => `${JSON.stringify(name)}:${part(value[name], name)}`)
    .join()}}`;
}
