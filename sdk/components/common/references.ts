import * as pulumi from "@pulumi/pulumi";
import type { ObjectRef } from "../../kube/object";
import { resolveOutputs, sourcesOf } from "../../pulumi/outputs";
import { programResources } from "../../pulumi/program-resources";
import { currentRun, isMocked } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { providerOf } from "./children";
import { creates } from "./program-objects";

/**
 * Of the objects that a component names, those that neither the cluster nor the program has. One that may not be read
 * is not missing. No resource may wait for the answer, since it waits for the program's resources.
 * @param inputs the component's arguments and `dependsOn`
 */
export async function missingObjects<Ref extends ObjectRef>(
  component: pulumi.ComponentResource,
  refs: readonly Ref[],
  inputs: unknown[] = [],
): Promise<Ref[]> {
  const absent = await absentFromCluster(component, refs).catch(() => []);
  if (absent.length === 0) return [];
  // An update has made its dependencies by now, and the rest of it may be waiting for Pods that cannot start.
  const isPreview = pulumi.runtime.isDryRun();
  const resources = isPreview ? await wholeProgram(component) : programResources(component);
  const dependencies = isPreview ? await dependenciesIn(inputs) : [];
  const mayBeCreated = async (ref: Ref) => {
    const ask = (all: pulumi.Resource[]) => Promise.all(all.map((resource) => creates(resource, ref)));
    return (await ask(resources)).includes(true) || (await ask(dependencies)).some((answer) => answer !== false);
  };
  // A resource that has failed says so itself.
  const coming = await Promise.all(absent.map((ref) => mayBeCreated(ref).catch(() => true)));
  return absent.filter((_, index) => !coming[index]);
}

async function absentFromCluster<Ref extends ObjectRef>(
  component: pulumi.ComponentResource,
  refs: readonly Ref[],
): Promise<Ref[]> {
  if (isMocked()) return [];
  // The URN resolves once all of `dependsOn` exists.
  await urnOf(component);
  const destination = await currentRun().providers.destinationOf(providerOf(component));
  if (destination.is !== "cluster" || destination.mayBeElsewhere) return [];
  const cluster = await destination.connect();
  const found = await Promise.all(refs.map((ref) => cluster.get(ref).then(Boolean, () => true)));
  return refs.filter((_, index) => !found[index]);
}

/** With the resources that are constructed only once others are registered, as in an `apply`. */
async function wholeProgram(component: pulumi.Resource): Promise<pulumi.Resource[]> {
  const before = programResources(component);
  await Promise.allSettled(before.map(urnOf));
  await new Promise(setImmediate);
  return programResources(component).length > before.length ? wholeProgram(component) : before;
}

async function dependenciesIn(inputs: unknown[]): Promise<pulumi.Resource[]> {
  const given = ((await resolveOutputs(inputs)).known as unknown[]).flat(2);
  return [...sourcesOf(inputs), ...given.filter((one) => pulumi.Resource.isInstance(one))];
}
