import type * as pulumi from "@pulumi/pulumi";

/** The SDK's own view of a resource. It has no public way to a resource's parent or children. */
interface ResourceInternals extends pulumi.Resource {
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
}

function below({ __childResources: children = new Set() }: ResourceInternals): pulumi.Resource[] {
  return [...children].flatMap((child) => [child, ...below(child)]);
}

/**
 * Every resource that a component's program has constructed so far, but for those that a plugin makes, as for a chart.
 * In a plugin these are the component's own.
 */
export function programResources(component: pulumi.Resource): pulumi.Resource[] {
  const { __parentResource: parent }: ResourceInternals = component;
  return parent ? programResources(parent) : below(component);
}
