import * as pulumi from "@pulumi/pulumi";
import { field, groupKind, isFields, type ObjectRef } from "../../kube/object";
import { HELM_RELEASE_TYPE, kindOfResource } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { typeOfUrn, urnOf } from "../../pulumi/urns";

/** Charts, releases, YAML files and kustomizations. */
const BUNDLE = /^kubernetes:(helm\.sh|yaml|kustomize)\b/;

/** Whether a resource creates an object. Undefined where that cannot be seen, as from inside a plugin. */
export async function creates(resource: pulumi.Resource, ref: ObjectRef): Promise<boolean | undefined> {
  const type = pulumi.resourceType(resource) || typeOfUrn(await urnOf(resource));
  if (type === HELM_RELEASE_TYPE) return isInRelease(await outputAt(resource, "resourceNames"), ref);
  if (BUNDLE.test(type)) return isInBundle(await outputAt(resource, "resources"), ref);
  if (!isOfKind(type, ref)) return false;
  if (field(resource, "metadata") === undefined) return undefined;
  const [name, namespace = UNKNOWN] = await Promise.all(
    ["name", "namespace"].map((key) => outputAt(resource, "metadata", key)),
  );
  return (name === UNKNOWN || name === ref.name) && (namespace === UNKNOWN || namespace === ref.namespace);
}

async function outputAt(resource: pulumi.Resource, ...at: string[]): Promise<unknown> {
  return (await resolveOutputs(readAt(resource, at))).known;
}

/** A `*Patch` resource creates nothing. */
function isOfKind(type: string, ref: ObjectRef): boolean {
  const { partial, ...kind } = kindOfResource(type, undefined);
  return !partial && groupKind(kind) === groupKind(ref);
}

/** The ways in which a bundle names an object, whose manifest may have no namespace. */
function idsOf({ namespace, name }: ObjectRef): string[] {
  return [`${namespace}/${name}`, name];
}

/** @param resources the bundle's children, or their URNs, which end in each object's ID */
async function isInBundle(resources: unknown, ref: ObjectRef): Promise<boolean | undefined> {
  if (typeof resources !== "object" || resources === null) return undefined;
  const children = Object.values(resources) as unknown[];
  const urns = await Promise.all(children.map((it) => (pulumi.Resource.isInstance(it) ? urnOf(it) : String(it))));
  return urns.some((urn) => isOfKind(typeOfUrn(urn), ref) && idsOf(ref).some((id) => urn.endsWith(`:${id}`)));
}

/** @param names IDs by a key such as `Deployment.apps/apps/v1` */
function isInRelease(names: unknown, ref: ObjectRef): boolean | undefined {
  if (!isFields(names)) return undefined;
  const ofKind = Object.entries(names).flatMap(([key, ids]) => (key.startsWith(`${groupKind(ref)}/`) ? ids : []));
  return idsOf(ref).some((id) => ofKind.includes(id));
}
