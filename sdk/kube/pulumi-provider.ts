import { field, parseJson, textAt, type KindRef, type ObjectRef } from "./object";

// What Pulumi's Kubernetes provider writes into objects and stacks. None of it needs Pulumi's SDK.

export const PATCH_FORCE = "pulumi.com/patchForce";
export const PATCH_FIELD_MANAGER = "pulumi.com/patchFieldManager";
export const SKIP_AWAIT = "pulumi.com/skipAwait";
export const TIMEOUT_SECONDS = "pulumi.com/timeoutSeconds";
export const AUTONAMED = "pulumi.com/autonamed";

export const PULUMI_MANAGERS = ["pulumi-kubernetes*", "pulumi-resource-kubernetes*"];
/** The field manager of the provider's plain creates and client-side updates. The next apply takes its fields over. */
export const PULUMI_UPDATER = "pulumi-kubernetes";
/** The field manager under which the provider writes the objects of a Helm release. */
export const PULUMI_HELM_MANAGER = "pulumi-resource-kubernetes";

export const PROVIDER_TYPE = "pulumi:providers:kubernetes";
export const HELM_RELEASE_TYPE = "kubernetes:helm.sh/v3:Release";
/** The end of a name that the provider has made up for a release. */
export const AUTONAMED_RELEASE = /-[\da-f]{8}$/;

/** The type token under which the provider and its SDKs know a kind. */
export function typeToken({ apiVersion, kind }: KindRef): string {
  return `kubernetes:${apiVersion.includes("/") ? apiVersion : `core/${apiVersion}`}:${kind}`;
}

/** A key of a CustomResourceDefinition as the SDKs spell it: they have underscores in `x-kubernetes-*`. */
export function sdkSpelling(key: string): string {
  return key.startsWith("x-kubernetes-") ? key.replaceAll("-", "_") : key;
}

/** The kind that a resource stands for. `partial` marks a `*Patch` resource, but not a kind whose own name ends so. */
export function kindOfResource(type: string, inputs: unknown): KindRef & { partial: boolean } {
  const [, groupVersion = "", typeName = ""] = type.split(":");
  const kind = textAt(inputs, "kind") ?? typeName.replace(/Patch$/, "");
  const apiVersion = textAt(inputs, "apiVersion") ?? groupVersion.replace(/^core\//, "");
  return { apiVersion, kind, partial: typeName === `${kind}Patch` };
}

/**
 * Whether a custom resource is the Kubernetes provider's. An extension, from `pulumi package add kubernetes --extension`,
 * puts its own name first, as in `gateway-api:gateway.networking.k8s.io/v1:Gateway`.
 */
export function isKubernetesType(type: string, inputs: unknown): boolean {
  const [name, groupVersion = "", typeName] = type.split(":");
  const kind = field(inputs, "kind");
  const isExtension = groupVersion.includes("/") && field(inputs, "apiVersion") === groupVersion;
  return name === "kubernetes" || (isExtension && (typeName === kind || typeName === `${String(kind)}Patch`));
}

/** Pulumi's SDKs spell a CRD's `x-kubernetes-*` keys with underscores, and its provider turns them back. */
export function withDashes(key: string): string {
  return UNDERSCORED_KEY.test(key) ? key.replaceAll("_", "-") : key;
}

const UNDERSCORED_KEY =
  /^x_kubernetes_(embedded_resource|int_or_string|list_map_keys|list_type|map_type|preserve_unknown_fields|validations)$/;

/** The object that a resource's ID, `namespace/name` or `name`, stands for. */
export function refOfId({ apiVersion, kind }: KindRef, id: string): ObjectRef {
  const [name = "", namespace] = id.split("/").reverse();
  return { apiVersion, kind, ...(namespace === undefined ? {} : { namespace }), name };
}

/** Helm's storage driver, by a provider's `helmReleaseSettings`. A stack stores those as JSON. */
export function helmDriverOf(settings: unknown, environment: Record<string, string | undefined>): string {
  const driver = textAt(typeof settings === "string" ? parseJson(settings) : settings, "driver");
  return (driver || environment.PULUMI_K8S_HELM_DRIVER || "secret").toLowerCase();
}
