import * as pulumi from "@pulumi/pulumi";

/** The SDK's own view of a resource. It has no public way to a resource's children. */
interface ResourceInternals extends pulumi.Resource {
  __childResources?: Set<pulumi.Resource>;
}

/** Every resource that this process has constructed so far. Those that a plugin makes, as for a chart, are not here. */
export function programResources(): pulumi.Resource[] {
  const below = (parent: ResourceInternals | undefined): pulumi.Resource[] =>
    [...(parent?.__childResources ?? [])].flatMap((child) => [child, ...below(child)]);
  return below(pulumi.runtime.getStackResource());
}
