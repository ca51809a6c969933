import * as pulumi from "@pulumi/pulumi";
import { guardChildren } from "../../guard/pipeline";

/** Options for a component's Kubernetes child: parented, and guarded whether or not `guard()` was called. */
export function childOptions(
  parent: pulumi.ComponentResource,
  options: pulumi.CustomResourceOptions = {},
): pulumi.CustomResourceOptions {
  // The guard comes last, so that it sees what the user's own transforms made of the child.
  return pulumi.mergeOptions(options, { parent, transforms: guardChildren() });
}
