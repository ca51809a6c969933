import type * as pulumi from "@pulumi/pulumi";
import { withoutServerFields } from "../../drift/declaration";
import { readManifests } from "../../input/manifests";
import { helmHookOf, type HelmHook, type HookPhase } from "../../kube/helm-hooks";
import { isBuiltInNamespaced } from "../../kube/kinds";
import {
  field,
  groupKind,
  isFields,
  listAt,
  valueAt,
  withValueAt,
  type KubeObject,
  type Location,
} from "../../kube/object";
import { InputError, type Problems } from "../../validation/problems";
import type { OperatorApplicationArgs, OperatorEntry, OperatorManifest } from "./args";
import type { Generated } from "./generated";
import { isManifest } from "./validate";

/** One object of the application. */
export interface Member extends Pick<OperatorEntry, "waitFor" | "timeoutSeconds" | "key"> {
  manifest: OperatorManifest;
  list: "operator" | "resources";
  /** Where the user gave it: `resources[2]` or `operator.yaml:40`. */
  source: string;
  hook?: HelmHook;
  /** Its turn among the hooks of this run. */
  phase?: HookPhase;
  weight?: number;
  /** Whether it gives way to another member that is the same object. */
  yields?: boolean;
  generated?: Generated;
  /** Resource options that its origin or its turn needs. */
  options?: pulumi.CustomResourceOptions;
}

/**
 * Generated and exported YAML has the server's fields, which would be a change at every run, and kubectl's copy of
 * the object, which would show a Secret's values in the plan.
 */
function asDeclared(manifest: OperatorManifest): OperatorManifest {
  const declared = withoutServerFields(manifest as KubeObject) as OperatorManifest;
  const keepsNamespace = manifest.metadata.namespace && isBuiltInNamespaced(manifest) !== false;
  return keepsNamespace ? declared : withValueAt(declared, ["metadata", "namespace"], undefined);
}

/** These mark where the operator will inject its certificate. Declared, they would overwrite it at each update. */
const PLACEHOLDERS: unknown[] = ["", "Cg=="];

function withoutPlaceholders(manifest: OperatorManifest): OperatorManifest {
  if (isBuiltInNamespaced(manifest) !== false) return manifest;
  const locations: Location[] = [
    ["spec", "caBundle"],
    ["spec", "conversion", "webhook", "clientConfig", "caBundle"],
    ...listAt(manifest, "webhooks").map((_, index) => ["webhooks", index, "clientConfig", "caBundle"]),
  ];
  return locations
    .filter((location) => PLACEHOLDERS.includes(valueAt(manifest, location)))
    .reduce((rest, location) => withValueAt(rest, location, undefined), manifest);
}

/** Helm makes up the name of a hook that has only the start of one. Pulumi needs a fixed one. */
export function withFixedName<T>(object: T): T {
  const metadata = field(object, "metadata");
  if (!isFields(object) || !isFields(metadata) || metadata.name || !helmHookOf(metadata.annotations)) return object;
  const { generateName, ...rest } = metadata;
  return typeof generateName === "string"
    ? { ...object, metadata: { ...rest, name: generateName.replace(/[-.]+$/, "") } }
    : object;
}

function readFile(file: string, path: string, problems: Problems): Pick<Member, "manifest" | "source">[] {
  try {
    const found = readManifests(file);
    // An empty file, as from a download that failed, would otherwise delete all that it used to have.
    if (found.length === 0) problems.add(path, `${file} holds no Kubernetes objects. Fill it, or remove the entry.`);
    return found.flatMap(({ object: given, file, line }) => {
      const object = withFixedName(given);
      const { name } = object.metadata;
      const source = `${file}:${line}`;
      if (name) return [{ manifest: { ...object, metadata: { ...object.metadata, name } }, source }];
      problems.add(source, "has only metadata.generateName. Give the object a fixed name.");
      return [];
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.add(path, error.message);
    return [];
  }
}

export function memberOf(manifest: OperatorManifest, list: Member["list"], source: string): Member {
  return { manifest: withoutPlaceholders(asDeclared(manifest)), list, source };
}

/** Every object in `operator` and `resources`, with the files read. */
export function loadMembers(args: OperatorApplicationArgs, problems: Problems): Member[] {
  return (["operator", "resources"] as const).flatMap((list) =>
    [args[list] ?? []].flat().flatMap((given, index) => {
      const path = Array.isArray(args[list]) ? `${list}[${index}]` : list;
      const entry = typeof given === "string" ? { file: given } : isManifest(given) ? { manifest: given } : given;
      const { manifest, file = "", ...options }: OperatorEntry = entry;
      const found = manifest ? [{ manifest, source: path }] : readFile(file, path, problems);
      return found.map(({ manifest, source }) => ({ ...options, ...memberOf(manifest, list, source) }));
    }),
  );
}

/** What tells a member from the others of its kind in Pulumi's state. It does not depend on the order of the lists. */
export function keyOf({ key, manifest }: Member): string {
  const { name, namespace } = manifest.metadata;
  return key ?? `${typeof namespace === "string" ? `${namespace}/` : ""}${typeof name === "string" ? name : ""}`;
}

export function nameOf(member: Member): string {
  const { name } = member.manifest.metadata;
  return typeof name === "string" ? name : keyOf(member);
}

/** Refuses members that cannot be told apart, in the state or in the cluster. */
export function checkIdentities(members: Member[], ownNamespace: unknown, problems: Problems): void {
  const seen = new Map<string, Member>();
  for (const member of members) {
    const { manifest, key, source } = member;
    const { name, namespace = ownNamespace } = manifest.metadata;
    if (typeof name !== "string" && key === undefined) {
      problems.add(source, 'has an Output for its name. Write { manifest: {...}, key: "a-fixed-name" }.');
      continue;
    }
    const inCluster = typeof name === "string" && typeof namespace === "string" ? [`object ${namespace}/${name}`] : [];
    const identities = [`key ${keyOf(member)}`, ...inCluster].map((text) => `${groupKind(manifest)} ${text}`);
    const twin = identities.map((identity) => seen.get(identity)).find(Boolean);
    if (twin) {
      problems.add(
        source,
        `${manifest.kind} ${keyOf(member)} is also given by ${twin.source}. Remove or rename one. ` +
          "If they differ in a namespace that is an Output, give each a key.",
      );
    }
    for (const identity of identities) seen.set(identity, member);
  }
}

/**
 * The other key that a member has when the component's namespace is spelt out in it, or left out of it. That edit
 * must not look like one object removed and another added, because the removal would delete the only one.
 */
export function otherKeyOf(member: Member, members: Member[], ownNamespace: unknown): string | undefined {
  const { name, namespace } = member.manifest.metadata;
  if (member.key !== undefined || typeof name !== "string" || typeof ownNamespace !== "string") return undefined;
  const namesakes = members.filter(
    (other) =>
      other !== member &&
      groupKind(other.manifest) === groupKind(member.manifest) &&
      (other.manifest.metadata.name === name || other.key === name),
  );
  if (typeof namespace === "string" && namespace !== ownNamespace && namesakes.length > 0) return undefined;
  const key = typeof namespace === "string" ? name : `${ownNamespace}/${name}`;
  return namesakes.some((other) => keyOf(other) === key) ? undefined : key;
}
