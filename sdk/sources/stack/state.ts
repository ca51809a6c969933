import type { Declaration, Origin } from "../../check/declaration";
import type { SourcePosition } from "../../check/target";
import type { ClusterSettings } from "../../cluster/kubeconfig";
import { withDeclaredValues } from "../../drift/stored/declared-values";
import { declaredValuesIn, usersIgnoreChanges } from "../../drift/stored/ignore-changes";
import { storedRelease, type StoredRelease } from "../../helm/stored-release";
import { fileError } from "../../input/text";
import {
  field,
  isFields,
  isKubeObject,
  leavesOf,
  listAt,
  textAt,
  valueAt,
  type Fields,
  type KubeObject,
  type Location,
  type ObjectRef,
} from "../../kube/object";
import { HELM_RELEASE_TYPE, helmDriverOf, isKubernetesType, kindOfResource, refOfId } from "../../kube/pulumi-provider";
import { SecretSet } from "../../secrets/secret-set";
import { positionsIn } from "./positions";
import type { Project } from "./project";
import { openProperties, shareStoredSecrets, withoutProviderKeys } from "./properties";

export interface StoredProvider {
  name: string;
  settings: ClusterSettings;
  /** The settings that could not be decrypted. */
  sealed: string[];
  helmDriver: string;
}

/** A resource's stored inputs, and what else the state says about its deployment. */
export interface StoredDeclaration extends Omit<Declaration, "origin"> {
  deployed: Omit<Extract<Origin, { kind: "stack" }>, "kind">;
}

/** A Kubernetes resource of a stack: its declaration, its Helm release, or else why it has none that can be checked. */
export type StoredResource = {
  urn: string;
  ref: ObjectRef;
  /** Absent when the state lacks the provider that the resource names. */
  provider?: StoredProvider;
  uid?: string;
  sourcePosition?: SourcePosition;
  /** Where its inputs are secret. */
  secrets: Location[];
} & (
  | { declaration: StoredDeclaration }
  | { release: StoredRelease; namespaces: string[] }
  | { status: "unchecked" | "pending"; notice: string }
);

export interface State {
  resources: StoredResource[];
  /** Those of every resource, of any provider. */
  secrets: SecretSet;
  /** An update is running, or was interrupted. */
  unfinished: boolean;
  /** The resources that such an update has begun to write, by URN. */
  operations: ReadonlySet<string>;
}

const USERS_METADATA = ["labels", "annotations", "finalizers", "ownerReferences"];
const SETTINGS = ["kubeconfig", "context", "cluster", "namespace"];

/** The Kubernetes objects in the output of `pulumi stack export`, or in a self-managed backend's checkpoint file. */
export function parseState(
  text: string,
  file: string,
  projectNamed: (name: string) => Project | undefined = () => undefined,
): State {
  const root = parseStateJson(text, file);
  const checkpoint = field(root, "checkpoint");
  const deployment = isFields(checkpoint) ? (checkpoint.latest ?? {}) : field(root, "deployment");
  if (deployment === undefined) throw fileError(file, undefined, "is not the output of pulumi stack export.");
  const all = listAt(deployment, "resources").filter(isFields);
  const objects = all.filter(isManagedObject);
  const used = new Set(objects.map(({ provider }) => provider));
  const providers = new Map<string, Fields>(
    all.map((it) => [`${it.urn}::${it.id}`, it] as const).filter(([id]) => used.has(id)),
  );
  const read = new Map([...providers].map(([reference, provider]) => [reference, readProvider(provider)]));
  const positionOf = positionsIn(all, projectNamed);
  const resources = objects
    .filter((resource) => !rendersOnly(providers.get(String(resource.provider))))
    .map((resource) => ({
      ...readResource(resource, read.get(String(resource.provider))),
      sourcePosition: positionOf(resource),
    }));
  const secrets = new SecretSet();
  for (const resource of all) shareStoredSecrets(secrets, resource);
  const operations = new Set(listAt(deployment, "pending_operations").map((it) => textAt(it, "resource", "urn") ?? ""));
  return { resources, secrets, unfinished: operations.size > 0, operations };
}

function parseStateJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message can quote the text, so only its position is used.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length;
    throw fileError(file, line, "is not valid JSON. Give the whole output of pulumi stack export.");
  }
}

/** Leaves out components, objects that are only read (`get`), the old half of a replacement, and List wrappers. */
function isManagedObject(resource: Fields): boolean {
  const type = String(resource.type);
  const isList = type.endsWith("List") && valueAt(resource, ["inputs", "items"]) !== undefined;
  return (
    isKubernetesType(type, resource.inputs) &&
    resource.custom === true &&
    !resource.external &&
    !resource.delete &&
    !isList
  );
}

function rendersOnly(provider: Fields | undefined): boolean {
  return Boolean(valueAt(provider, ["inputs", "renderYamlToDirectory"]));
}

function readProvider({ urn, inputs }: Fields): StoredProvider {
  const { value, sealed } = openProperties(inputs);
  const envVarMappings = valueAt(value, ["__internal", "envVarMappings"]);
  return {
    name: String(urn).split("::").slice(3).join("::"),
    settings: {
      ...Object.fromEntries(SETTINGS.map((key) => [key, textAt(value, key) || undefined])),
      ...(isFields(envVarMappings) && { envVarMappings }),
    },
    helmDriver: helmDriverOf(field(value, "helmReleaseSettings"), process.env),
    sealed: SETTINGS.filter((key) => sealed.some(([first]) => first === key)),
  };
}

function readResource(resource: Fields, provider: StoredProvider | undefined): StoredResource {
  const { value: inputs, secrets, sealed } = openProperties(resource.inputs);
  const { value: outputs } = openProperties(withoutProviderKeys(resource.outputs));
  const { partial, ...kind } = kindOfResource(String(resource.type), inputs);
  // Unlike the inputs, the ID has a generated name and is never encrypted.
  const ref = refOfId(kind, textAt(resource, "id") ?? "");
  const stored = { urn: String(resource.urn), ref, provider, uid: textAt(outputs, "metadata", "uid"), secrets };
  const unchecked = (notice: string) => ({ ...stored, status: "unchecked" as const, notice });

  if (sealed.length > 0) {
    return unchecked("It holds a secret that could not be decrypted. Its stack must be exported with --show-secrets.");
  }
  if (!isFields(inputs) || ref.name === "") return unchecked("The state holds no declaration of it.");
  if (resource.pendingReplacement === true) {
    return { ...stored, status: "pending", notice: "An update deleted it for a replacement. Run pulumi up to finish." };
  }
  const ignoreChanges = textsAt(resource, "ignoreChanges");
  const protect = resource.protect === true;
  if (resource.type === HELM_RELEASE_TYPE) {
    const { namespace = textAt(inputs, "namespace") ?? "default", name } = ref;
    const release = storedRelease({ namespace, name }, inputs, secrets, outputs);
    // `resourceNames` has `namespace/name` for each object whose manifest states a namespace.
    const namespaces = leavesOf(field(outputs, "resourceNames")).flatMap(([, id]) => id.split("/").slice(0, -1));
    return { ...stored, release: { ...release, ignoreChanges, protect, driver: provider?.helmDriver }, namespaces };
  }
  // The name and the namespace are in the resource's ID, for all to see.
  const secretOutputs = textsAt(resource, "additionalSecretOutputs").flatMap((key): Location[] =>
    key === "metadata" ? USERS_METADATA.map((inner) => [key, inner]) : [[key]],
  );
  const values = declaredValuesIn(ignoreChanges);
  const written = values.length > 0 ? openProperties(valueAt(resource, ["outputs", "__inputs"])).value : undefined;
  const declared = withDeclaredValues(named(inputs, ref), values, { written, outputs });
  const declaration = {
    object: declared.object,
    secrets: [...secrets, ...secretOutputs, ...declared.secrets],
    partial,
    ignoreChanges: usersIgnoreChanges(ignoreChanges),
    deployed: {
      outputs: isKubeObject(outputs) ? outputs : undefined,
      fieldManager: textAt(resource, "outputs", "__fieldManager"),
      protect,
      withheld: declared.withheld,
    },
  };
  return { ...stored, declaration };
}

function named(inputs: Fields, { apiVersion, kind, ...identity }: ObjectRef): KubeObject {
  return { ...inputs, apiVersion, kind, metadata: { ...(isFields(inputs.metadata) && inputs.metadata), ...identity } };
}

function textsAt(resource: Fields, key: string): string[] {
  return listAt(resource, key).filter((item) => typeof item === "string");
}
