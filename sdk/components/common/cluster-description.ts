import * as pulumi from "@pulumi/pulumi";
import type { Fields } from "../../kube/object";
import { providerResource } from "../../pulumi/providers";
import { mapOf, matching, objectOf, plain, required, wholeNumber } from "../../validation/checks";
import { annotations, labels } from "../../validation/names";

/** A cluster that workloads may be placed in. One map of these can serve `PlacedDeployment` and `PolicyEngine`. */
export interface PlacementCluster {
  /**
   * The Kubernetes provider that reaches it. `PlacedDeployment` needs one, unless it works through Karmada.
   * @default none
   */
  provider?: pulumi.ProviderResource;
  /**
   * What cluster selectors match. The policy sees them too.
   * @default none
   */
  labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * Facts for the policy, such as `pci-certified`.
   * @default none
   */
  annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The most replicas of one Deployment that it can take.
   * @default no limit
   */
  capacity?: pulumi.Input<number>;
}

/** A `PlacementCluster` with its values resolved. */
export interface ClusterFacts {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  capacity?: number;
}

const clusterName = matching(
  /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/,
  'A cluster\'s name has letters, digits, "-", "_" and ".", with a letter or digit at each end.',
);

export const providerCheck = plain(providerResource);

const cluster = objectOf<PlacementCluster>({
  provider: providerCheck,
  labels,
  annotations,
  capacity: wholeNumber(),
});

export const clustersCheck = plain(mapOf(required(plain(cluster)), clusterName));

/** The clusters without their providers, which have credentials. */
export function withoutProviders(clusters: Record<string, PlacementCluster>): Record<string, PlacementCluster> {
  return Object.fromEntries(
    Object.entries(clusters).map(([name, { labels, annotations, capacity }]) => [
      name,
      { labels, annotations, capacity },
    ]),
  );
}

/** The clusters as Rego sees them. The shape is that of Federation's Cluster objects, so its policies still apply. */
export function clusterDocuments(clusters: Record<string, ClusterFacts>): Fields {
  return Object.fromEntries(
    Object.entries(clusters).map(([name, { labels = {}, annotations = {}, capacity }]) => [
      name,
      { metadata: { name, labels, annotations }, ...(capacity !== undefined && { capacity }) },
    ]),
  );
}
