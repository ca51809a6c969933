import * as pulumi from "@pulumi/pulumi";
import { guardChild } from "../../guard/pipeline";
import type { ChildGuarding } from "../../guard/subject";

/** Options for a component's Kubernetes child: parented, and guarded whether or not `guard()` was called. */
export function childOptions(
  parent: pulumi.ComponentResource,
  options: pulumi.CustomResourceOptions = {},
  guarding: ChildGuarding = {},
): pulumi.CustomResourceOptions {
  // The guard comes last, so that it sees what the user's own transforms made of the child.
  return pulumi.mergeOptions(options, { parent, ...guardChild(guarding) });
}
