import type * as pulumi from "@pulumi/pulumi";
import type { ResourceInternals } from "./sdk-internals";

/**
 * Every resource that a component's program has constructed so far, but for those that a plugin makes, as for a chart.
 * In a plugin these are the component's own.
 */
export function programResources(component: pulumi.Resource): pulumi.Resource[] {
  const { __parentResource: parent }: ResourceInternals = component;
  if (parent) return programResources(parent);
  const all = [component];
  for (const { __childResources: children = [] } of all as ResourceInternals[])
    for (const child of children) all.push(child);
  return all.slice(1);
}
