import type { Input } from "@pulumi/pulumi";

export type SparkRouting = "istio" | "gatewayApi" | "ingress" | "none";

export interface SparkIstioArgs {
  /**
   * The Istio Gateways, as `<namespace>/<name>`.
   * @default ["kubeflow/kubeflow-gateway"]
   */
  gateways?: Input<Input<string>[]>;
  /**
   * The hosts that the route answers on.
   * @default the host of `publicUrl`, or else `*`. A path on Kubeflow's gateway is always for `*`, as Kubeflow's own are
   */
  hosts?: Input<Input<string>[]>;
  /**
   * The cluster's DNS domain.
   * @default "cluster.local"
   */
  clusterDomain?: Input<string>;
  /**
   * Whether to create the EnvoyFilter that repairs redirects. It needs a sidecar. A plain value.
   * @default true
   */
  envoyFilter?: boolean;
  /**
   * The API version of the VirtualService and DestinationRule. Istio before 1.22 needs `v1beta1`. A plain value.
   * @default "v1"
   */
  version?: "v1" | "v1beta1" | "v1alpha3";
}

/** A Gateway that an HTTPRoute attaches to. */
export interface SparkParentRefArgs {
  /** The Gateway's name. */
  name: Input<string>;
  /**
   * The Gateway's namespace.
   * @default the server's
   */
  namespace?: Input<string>;
  /**
   * One listener, by name.
   * @default every listener
   */
  sectionName?: Input<string>;
  /**
   * One listener, by port.
   * @default every listener
   */
  port?: Input<number>;
  /**
   * The parent's API group.
   * @default "gateway.networking.k8s.io"
   */
  group?: Input<string>;
  /**
   * The parent's kind.
   * @default "Gateway"
   */
  kind?: Input<string>;
}

export interface SparkGatewayApiArgs {
  /** The Gateways to attach to. */
  parentRefs: Input<Input<SparkParentRefArgs>[]>;
  /**
   * The hosts that the route answers on. An empty list means those of the listener.
   * @default the host of `publicUrl`, or else those of the listener
   */
  hostnames?: Input<Input<string>[]>;
  /**
   * Whether several replicas are a warning, since an HTTPRoute has no session affinity outside the experimental channel.
   * @default true
   */
  warnWithoutAffinity?: Input<boolean>;
}

export interface SparkIngressArgs {
  /**
   * The IngressClass.
   * @default the cluster's default
   */
  ingressClassName?: Input<string>;
  /**
   * The host that the Ingress answers on, or `*` for every host.
   * @default the host of `publicUrl`, or else every host
   */
  host?: Input<string>;
  /**
   * The Secret with the host's certificate.
   * @default no TLS
   */
  tlsSecretName?: Input<string>;
  /**
   * Annotations for the Ingress.
   * @default none
   */
  annotations?: Input<Record<string, Input<string>>>;
  /**
   * Who strips the path, which an Ingress cannot say in a portable way. `nginx` writes ingress-nginx's rewrite rule.
   * With `none`, your own `annotations` must do it, unless `path` is `/`.
   * @default "nginx"
   */
  rewrite?: Input<"nginx" | "none">;
}
