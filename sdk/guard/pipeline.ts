import type * as pulumi from "@pulumi/pulumi";

/** The transforms that guard a component's child. */
export function guardChildren(): pulumi.ResourceTransform[] {
  return [];
}
