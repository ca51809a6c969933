import { createRequire } from "node:module";
import type * as pulumi from "@pulumi/pulumi";

/** Loads a module of Pulumi's SDK that it does not export, or one of its dependencies. */
export const requireFromSdk: (name: string) => unknown = createRequire(require.resolve("@pulumi/pulumi"));

/** The SDK's own view of a resource. It has no public way to a resource's parent, children, aliases or transformations. */
export interface ResourceInternals extends pulumi.Resource {
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
  __aliases?: pulumi.Input<string>[];
  __transformations?: pulumi.ResourceTransformation[];
}
