import * as pulumi from "@pulumi/pulumi";
import { computedIn, remembered } from "../kube/lookup";
import type { ResourceInternals } from "./sdk-internals";

function rootOf(resource: ResourceInternals): pulumi.Resource {
  return resource.__parentResource ? rootOf(resource.__parentResource) : resource;
}

/**
 * Every resource that a component's program has constructed so far, but for those that a plugin makes, as for a chart.
 * In a plugin these are the component's own.
 */
export function programResources(component: pulumi.Resource): pulumi.Resource[] {
  const all = [rootOf(component)];
  for (const { __childResources: children = [] } of all as ResourceInternals[])
    for (const child of children) all.push(child);
  return all.slice(1);
}

/** The program is walked once. A later resource inherits its parent's transformations, and so adds itself. */
const indexByType = remembered((root: pulumi.Resource) => {
  const index = new Map<string, pulumi.Resource[]>();
  const add = (resource: pulumi.Resource) => computedIn(index, pulumi.resourceType(resource), () => []).push(resource);
  const addNew: pulumi.ResourceTransformation = ({ resource }) => void add(resource);
  const present = programResources(root);
  present.forEach(add);
  for (const parent of [root, ...present] as ResourceInternals[])
    parent.__transformations = [addNew, ...(parent.__transformations ?? [])];
  return index;
});

/** Those of `programResources` that have one type. The others add nothing to its cost. */
export function resourcesOfType(component: pulumi.Resource, type: string): pulumi.Resource[] {
  return [...(indexByType(rootOf(component)).get(type) ?? [])];
}
