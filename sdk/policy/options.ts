import type * as pulumi from "@pulumi/pulumi";

/** TLS settings for an `https` URL. Certificates and keys are PEM text, not paths. */
export interface PolicyTls {
  /**
   * The authority that signed the engine's certificate.
   * @default Node's trusted authorities
   */
  ca?: pulumi.Input<string>;
  /**
   * A client certificate, given together with `key`.
   * @default none
   */
  cert?: pulumi.Input<string>;
  /**
   * The client certificate's private key.
   * @default none
   */
  key?: pulumi.Input<string>;
  /**
   * The name that the engine's certificate must have.
   * @default the URL's host
   */
  serverName?: pulumi.Input<string>;
  /**
   * Accepts any certificate, so anyone on the network path can answer for the engine.
   * @default false
   */
  insecureSkipVerify?: pulumi.Input<boolean>;
}

export interface SchedulingPolicyOptions {
  /**
   * The decision's whole address, such as `https://opa.example.com/v1/data/kubernetes/placement`. Its path chooses
   * between OPA's v0 and v1 data APIs.
   * @default the server in `configFile`; one of the two is required
   */
  url?: pulumi.Input<string>;
  /**
   * A bearer token.
   * @default none
   */
  token?: pulumi.Input<string>;
  /** @default the engine's certificate is verified, and no client certificate is given */
  tls?: PolicyTls;
  /**
   * The path of a SchedulingPolicy admission configuration file, with `kubeconfig` and `retryBackoff`. It replaces
   * `url`, `token` and `tls`.
   * @default none
   */
  configFile?: string;
  /**
   * Milliseconds before the first of up to four retries. Each later wait is half as long again.
   * @default that of `configFile`, or else 100; 0 means the default
   */
  retryBackoff?: number;
  /**
   * Milliseconds that each request may take.
   * @default 10000
   */
  timeout?: number;
  /**
   * The engine is not asked while this namespace holds no policy ConfigMap.
   * @default the engine is always asked
   */
  policyNamespace?: pulumi.Input<string>;
  /**
   * The provider of the cluster that has `policyNamespace`.
   * @default the cluster that the object is meant for
   */
  policyProvider?: pulumi.ProviderResource;
  /**
   * What is done about an object's secrets. `mask` hides them from the engine, and denies the object if the decision
   * could depend on one. `warn` hides them and only warns of that. `send` gives them to the engine, which must be
   * reached over verified TLS or on loopback.
   * @default "mask"
   */
  secrets?: "mask" | "warn" | "send";
}
