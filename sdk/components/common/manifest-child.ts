import * as pulumi from "@pulumi/pulumi";
import { getVersion } from "@pulumi/kubernetes/utilities";
import { groupOf, type Fields, type KindRef, type ObjectMeta } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { childOptions } from "./children";

/** A manifest with a plain `apiVersion` and `kind`. Every other field may be or contain Outputs. */
export interface ChildManifest extends KindRef {
  metadata: unknown;
}

/** A Kubernetes object of any kind. Each top-level field of its manifest is also an output. */
export interface ManifestChild extends pulumi.CustomResource {
  readonly metadata: pulumi.Output<ObjectMeta & { name: string }>;
  readonly spec: pulumi.Output<Fields | undefined>;
  readonly status: pulumi.Output<Fields | undefined>;
}

const SECRET_FIELDS = ["data", "stringData"];

const USUAL_VERSIONS = ["v1", "v2"].flatMap((major) =>
  ["", "alpha1", "alpha2", "alpha3", "beta1", "beta2", "beta3"].map((stage) => major + stage),
);

/**
 * The token has the API version. Without these aliases a move from v1beta1 to v1 would be one new resource and one
 * removed resource, and removing the old one would delete the object that both name.
 */
function otherVersions({ apiVersion, kind }: KindRef): pulumi.Alias[] {
  const group = groupOf({ apiVersion });
  if (group === "") return [];
  return USUAL_VERSIONS.map((version) => `${group}/${version}`)
    .filter((other) => other !== apiVersion)
    .map((other) => ({ type: typeToken({ apiVersion: other, kind }) }));
}

class Manifest extends pulumi.CustomResource implements ManifestChild {
  declare readonly metadata: ManifestChild["metadata"];
  declare readonly spec: ManifestChild["spec"];
  declare readonly status: ManifestChild["status"];
}

/** Registers a manifest of a built-in or custom kind as a guarded child of `parent`. It applies `childOptions`. */
export function manifestChild<T extends ChildManifest>(
  parent: pulumi.ComponentResource,
  name: string,
  manifest: T,
  options: pulumi.CustomResourceOptions = {},
): ManifestChild {
  const type = typeToken(manifest);
  const secretFields = type.startsWith("kubernetes:core/v1:Secret") ? SECRET_FIELDS : [];
  const inputs = Object.entries(manifest).map(([key, value]: [string, unknown]) => [
    key,
    secretFields.includes(key) && value != null ? pulumi.secret(value) : value,
  ]);
  const defaults = { version: getVersion(), aliases: otherVersions(manifest), additionalSecretOutputs: secretFields };
  return new Manifest(
    type,
    name,
    { spec: undefined, status: undefined, ...Object.fromEntries(inputs) },
    childOptions(parent, pulumi.mergeOptions(defaults, options)),
  );
}
