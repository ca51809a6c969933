import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { guardChild } from "../../guard/install";
import type { ChildGuarding } from "../../guard/resource";

/** Options for a component's Kubernetes child: parented, and guarded whether or not `guard()` was called. */
export function childOptions(
  parent: pulumi.ComponentResource,
  options: pulumi.CustomResourceOptions = {},
  guarding: ChildGuarding = {},
): pulumi.CustomResourceOptions {
  // The guard comes last, so that it sees what the user's own transforms made of the child.
  return pulumi.mergeOptions(options, { parent, ...guardChild(guarding) });
}

/** The Kubernetes provider that a component's children inherit. Undefined is the default one. */
export function providerOf(component: pulumi.ComponentResource): pulumi.ProviderResource | undefined {
  // Only the token's package counts.
  return component.getProvider("kubernetes:core/v1:Pod");
}

/**
 * Hook names must be unique in a stack, across its plugins too, and component names need not be. Not for a delete
 * hook, which a later run finds by its name. This form is in the stacks of 0.1, so its hooks keep it. A new one takes
 * `Hooks.nameFor`, whose names stay the same from run to run.
 */
export function uniqueHookName(purpose: string): string {
  return `plumbline-${purpose}-${randomBytes(4).toString("hex")}`;
}
