import type * as pulumi from "@pulumi/pulumi";
import type { Fields } from "../../kube/object";
import { detached } from "../../pulumi/detached";
import { manifestChild, type ChildManifest, type ManifestChild } from "../common/manifest-child";

/** Arguments such as the autoscaling range end up in labels and annotations, where their sources must not delete machines. */
export function machineChild(
  parent: pulumi.ComponentResource,
  name: string,
  manifest: ChildManifest & { metadata: Fields; spec: unknown },
  options?: pulumi.CustomResourceOptions,
): ManifestChild {
  const { labels, annotations } = manifest.metadata;
  const metadata = { ...manifest.metadata, ...detached({ labels, annotations }) };
  return manifestChild(parent, name, { ...manifest, metadata }, options);
}
