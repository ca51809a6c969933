import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { PlacementCluster } from "../common/cluster-description";

export interface PolicyEngineArgs {
  /** Rego source by file name, such as `{ "placement.rego": source }`. The `.rego` may be left out. */
  policies: Record<string, pulumi.Input<string>>;
  /**
   * Clusters by name, which policies read as `data.kubernetes.clusters`. Their providers are not used.
   * @default none
   */
  clusters?: Record<string, PlacementCluster>;
  /**
   * More base documents, at the root of `data`. They are stored in a ConfigMap.
   * @default none
   */
  data?: pulumi.Input<Record<string, unknown>>;
  /**
   * The package or rule that holds the decision, for the `url` output.
   * @default "kubernetes/placement"
   */
  decision?: pulumi.Input<string>;
  /**
   * The name of each of its objects.
   * @default the component's name
   */
  name?: pulumi.Input<string>;
  /**
   * The namespace of its objects.
   * @default the provider's namespace
   */
  namespace?: pulumi.Input<string>;
  /**
   * Creates `namespace` as a child, exempt from the policy like the others. It is deleted, with all that is in it, when
   * this is turned off or the component goes.
   * @default false
   */
  createNamespace?: boolean;
  /**
   * OPA's image.
   * @default "openpolicyagent/opa:1.17.0"
   */
  image?: pulumi.Input<string>;
  /**
   * Secrets for pulling the image.
   * @default none
   */
  imagePullSecrets?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.LocalObjectReference>[]>;
  /**
   * How many Pods answer.
   * @default 1
   */
  replicas?: pulumi.Input<number>;
  /**
   * The container's requests and limits.
   * @default none
   */
  resources?: pulumi.Input<k8s.types.input.core.v1.ResourceRequirements>;
  /**
   * `v0` reads policies that were written before OPA 1.0.
   * @default "v1"
   */
  regoVersion?: pulumi.Input<"v0" | "v1">;
  /**
   * The bearer token that callers must give. It is stored in a Secret.
   * @default anyone who can reach the Service may ask, and nobody may change policies or data
   */
  token?: pulumi.Input<string>;
  /**
   * A `kubernetes.io/tls` Secret in the namespace, with which OPA serves HTTPS.
   * @default plain HTTP
   */
  tlsSecretName?: pulumi.Input<string>;
  /**
   * The type of its Service.
   * @default "ClusterIP"
   */
  serviceType?: pulumi.Input<"ClusterIP" | "NodePort" | "LoadBalancer">;
}
