import * as pulumi from "@pulumi/pulumi";
import { field, groupKind, type KindRef, type ObjectRef } from "../../kube/object";
import { kindOfResource } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs, sourcesOf } from "../../pulumi/outputs";
import { programResources } from "../../pulumi/program-resources";
import { clusterOf } from "../../pulumi/run";
import { typeOfUrn, urnOf } from "../../pulumi/urns";
import { providerOf } from "./children";

/** Charts, releases, YAML files and kustomizations. */
const BUNDLES = /^kubernetes:(helm\.sh|yaml|kustomize)\b/;

/**
 * Of the objects that a component names, those that neither the cluster nor the program has. One that may not be read
 * is not missing. No resource may wait for the answer, since it waits for the program's resources of those kinds.
 * @param inputs the component's arguments and `dependsOn`
 */
export async function missingObjects<Ref extends ObjectRef>(
  component: pulumi.ComponentResource,
  refs: readonly Ref[],
  inputs: unknown[] = [],
): Promise<Ref[]> {
  // The URN resolves once all of `dependsOn` exists.
  await urnOf(component);
  const cluster = await clusterOf(providerOf(component));
  if (cluster === undefined) return [];
  const unseen = pulumi.runtime.isDryRun() ? await unseenDependencies(inputs) : [];
  const mayBeCreated = (ref: Ref) => unseen.some((type) => BUNDLES.test(type) || isOfKind(type, ref));
  const isMissing = async (ref: Ref) =>
    !mayBeCreated(ref) &&
    (await cluster.get(ref).catch(() => UNKNOWN)) === undefined &&
    !(await isInProgram(component, ref));
  const missing = await Promise.all(refs.map(isMissing));
  return refs.filter((_, index) => missing[index]);
}

async function isInProgram(component: pulumi.Resource, ref: ObjectRef): Promise<boolean> {
  const resources = programResources(component).filter((resource) => isOfKind(pulumi.resourceType(resource), ref));
  const namesakes = resources.map(async (resource) => {
    const places = ["name", "namespace"].map((key) => readAt(field(resource, "metadata"), [key]));
    const [name, namespace = UNKNOWN] = (await resolveOutputs(places)).known as unknown[];
    return (name === UNKNOWN || name === ref.name) && (namespace === UNKNOWN || namespace === ref.namespace);
  });
  return (await Promise.all(namesakes)).includes(true);
}

function isOfKind(type: string, kind: KindRef): boolean {
  return groupKind(kindOfResource(type, undefined)) === groupKind(kind);
}

/** The types of the dependencies whose objects this process cannot see: bundles, and in a plugin all of them. */
async function unseenDependencies(inputs: unknown[]): Promise<string[]> {
  const given = ((await resolveOutputs(inputs)).known as unknown[]).flat(2);
  const resources = [...sourcesOf(inputs), ...given.filter((one) => pulumi.Resource.isInstance(one))];
  const unseen = resources.filter((resource) => field(resource, "metadata") === undefined);
  return (await Promise.all(unseen.map(urnOf))).map(typeOfUrn);
}
