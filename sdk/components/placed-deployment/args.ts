import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { PlacementCluster } from "../common/cluster-description";

/** A Deployment, as `k8s.apps.v1.Deployment` takes it. */
export interface PlacedWorkload {
  /**
   * Allowed so that a whole manifest can be given.
   * @default "apps/v1"
   */
  apiVersion?: pulumi.Input<"apps/v1">;
  /**
   * Allowed so that a whole manifest can be given.
   * @default "Deployment"
   */
  kind?: pulumi.Input<"Deployment">;
  /**
   * Its annotations may hold a cluster selector and replica preferences.
   * @default the component's name, in each provider's namespace
   */
  metadata?: pulumi.Input<k8s.types.input.meta.v1.ObjectMeta>;
  /** `replicas` is the total over all clusters, and defaults to 1. */
  spec: pulumi.Input<k8s.types.input.apps.v1.DeploymentSpec>;
}

/** Hands the placement to a Karmada control plane. */
export interface KarmadaArgs {
  /**
   * The provider that reaches Karmada's API server.
   * @default the component's provider
   */
  provider?: pulumi.ProviderResource;
  /**
   * Whether Karmada also copies the ConfigMaps and Secrets that the Pods use.
   * @default they are not copied
   */
  propagateDeps?: pulumi.Input<boolean>;
}

export interface PlacedDeploymentArgs {
  /** The workload. */
  deployment: PlacedWorkload;
  /**
   * The clusters that it may run in, by name. Required without `karmada`.
   * @default with `karmada`, every member of the fleet
   */
  clusters?: Record<string, PlacementCluster>;
  /**
   * Creates one Deployment and one PropagationPolicy in Karmada, which then divides the replicas.
   * @default one Deployment in each chosen cluster
   */
  karmada?: KarmadaArgs;
}
