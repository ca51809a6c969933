import type * as pulumi from "@pulumi/pulumi";
import type { Rendering } from "../check/declaration";
import type { Cluster } from "../cluster/cluster";
import type { Mode, Settings } from "../drift/settings";
import type { KubeObject, Location } from "../kube/object";

/** A Kubernetes resource on its way to being registered. */
export interface GuardedResource {
  type: string;
  name: string;
  urn: string;
  opts: pulumi.CustomResourceOptions;
  /** Values that a preview does not know are `UNKNOWN`, even `metadata`'s fields. */
  object: KubeObject;
  secrets: Location[];
  rendering?: Rendering;
  hasUnknowns: boolean;
  /** A `*Patch` resource. */
  partial: boolean;
  cluster(): Promise<Cluster | undefined>;
}

/** What a component asks of the guard for one child. */
export interface ChildGuarding {
  /** Change a Pod's images without replacing it. */
  imageInPlace?: boolean;
}

/** Sees each Kubernetes object before the guard does. It may add annotations, or throw to refuse the object. */
export type Stage = (resource: GuardedResource) => Promise<{ annotations?: Record<string, string> } | undefined>;

/** The settings in force, with the mode decided. */
export type RunSettings = Settings & { mode: Mode };
