import * as pulumi from "@pulumi/pulumi";
import { field, groupKind, type KindRef, type ObjectRef } from "../../kube/object";
import { kindOfResource } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { programResources } from "../../pulumi/program-resources";
import { clusterOf } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { providerOf } from "./children";

/**
 * Of the objects that a component names, those that neither the cluster nor the program has. One that may not be read
 * is not missing. No resource may wait for the answer, since it waits for the program's resources of those kinds.
 */
export async function missingObjects<Ref extends ObjectRef>(
  component: pulumi.ComponentResource,
  refs: readonly Ref[],
): Promise<Ref[]> {
  // The URN resolves once all of `dependsOn` exists.
  await urnOf(component);
  const cluster = await clusterOf(providerOf(component));
  if (cluster === undefined) return [];
  const isMissing = async (ref: Ref) =>
    (await cluster.get(ref).catch(() => UNKNOWN)) === undefined && !(await isInProgram(ref));
  const missing = await Promise.all(refs.map(isMissing));
  return refs.filter((_, index) => missing[index]);
}

async function isInProgram(ref: ObjectRef): Promise<boolean> {
  const namesakes = resourcesOfKind(ref).map(async (resource) => {
    const places = ["name", "namespace"].map((key) => readAt(field(resource, "metadata"), [key]));
    const [name, namespace = UNKNOWN] = (await resolveOutputs(places)).known as unknown[];
    return (name === UNKNOWN || name === ref.name) && (namespace === UNKNOWN || namespace === ref.namespace);
  });
  return (await Promise.all(namesakes)).includes(true);
}

function resourcesOfKind(kind: KindRef): pulumi.Resource[] {
  return programResources().filter(
    (resource) => groupKind(kindOfResource(pulumi.resourceType(resource), undefined)) === groupKind(kind),
  );
}
