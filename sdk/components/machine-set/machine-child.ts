import type * as pulumi from "@pulumi/pulumi";
import type { Fields, KindRef } from "../../kube/object";
import { detached } from "../../pulumi/detached";
import { manifestChild, type ManifestChild } from "../common/manifest-child";
import type { Pool } from "./pool";

export interface MachineManifest extends KindRef {
  metadata: Fields;
  spec: Fields | Promise<unknown>;
}

export interface MachineChild {
  resource: ManifestChild;
  declared: MachineManifest;
}

/** Arguments such as the autoscaling range end up in labels and annotations, where their sources must not delete machines. */
export function machineChild(
  pool: Pool,
  name: string,
  declared: MachineManifest,
  options?: pulumi.CustomResourceOptions,
): MachineChild {
  const { labels, annotations } = declared.metadata;
  const metadata = { ...declared.metadata, ...detached({ labels, annotations }) };
  return { declared, resource: manifestChild(pool.parent, name, { ...declared, metadata }, options) };
}
