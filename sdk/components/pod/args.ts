import type * as k8s from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";
import type { LimitCheck, LimitRangeInput } from "../common/limit-ranges";

/** Where a variable's value comes from. Give exactly one source. */
export interface EnvSourceArgs extends Omit<k8s.types.input.core.v1.EnvVarSource, "fieldRef" | "resourceFieldRef"> {
  /**
   * A field of the Pod, such as `"status.podIP"`.
   * @default another source
   */
  fieldRef?: Input<string | k8s.types.input.core.v1.ObjectFieldSelector>;
  /**
   * A request or limit of the container, such as `"limits.memory"`.
   * @default another source
   */
  resourceFieldRef?: Input<string | k8s.types.input.core.v1.ResourceFieldSelector>;
}

/** A port that needs more than its number. Its name is its key. */
export type PortArgs = Omit<k8s.types.input.core.v1.ContainerPort, "name">;

/** A mount and its volume in one: the fields of a native volume mount, and at most one native volume source. */
export interface MountArgs
  extends
    Omit<k8s.types.input.core.v1.VolumeMount, "name" | "mountPath">,
    Omit<k8s.types.input.core.v1.Volume, "name" | "configMap" | "secret" | "persistentVolumeClaim"> {
  /**
   * The volume's name. With no source beside it, it names a volume that is declared elsewhere.
   * @default made from the path
   */
  name?: Input<string>;
  /**
   * A ConfigMap's name, or the native source.
   * @default another source
   */
  configMap?: Input<string | k8s.types.input.core.v1.ConfigMapVolumeSource>;
  /**
   * A Secret's name, or the native source.
   * @default another source
   */
  secret?: Input<string | k8s.types.input.core.v1.SecretVolumeSource>;
  /**
   * A claim's name, or the native source.
   * @default another source
   */
  persistentVolumeClaim?: Input<string | k8s.types.input.core.v1.PersistentVolumeClaimVolumeSource>;
}

export interface HttpGetArgs extends Omit<k8s.types.input.core.v1.HTTPGetAction, "port"> {
  /** @default the container's first TCP port */
  port?: Input<number | string>;
}

export interface TcpSocketArgs extends Omit<k8s.types.input.core.v1.TCPSocketAction, "port"> {
  /** @default the container's first TCP port */
  port?: Input<number | string>;
}

export interface GrpcArgs extends Omit<k8s.types.input.core.v1.GRPCAction, "port"> {
  /** @default the container's first TCP port */
  port?: Input<number>;
}

/** A native probe whose port may be left out. Give exactly one of `httpGet`, `tcpSocket`, `grpc` and `exec`. */
export interface ProbeArgs extends Omit<k8s.types.input.core.v1.Probe, "httpGet" | "tcpSocket" | "grpc"> {
  /**
   * Passes on an HTTP status from 200 to 399.
   * @default another action
   */
  httpGet?: Input<HttpGetArgs | undefined>;
  /**
   * Passes when the port accepts a connection.
   * @default another action
   */
  tcpSocket?: Input<TcpSocketArgs | undefined>;
  /**
   * Calls the gRPC health service.
   * @default another action
   */
  grpc?: Input<GrpcArgs | undefined>;
}

/** A native container, with shorthands. */
export interface ContainerArgs extends Omit<
  k8s.types.input.core.v1.Container,
  "name" | "env" | "ports" | "livenessProbe" | "readinessProbe" | "startupProbe"
> {
  /**
   * Unique in the Pod.
   * @default the first of `containers` is called main; the others need a name
   */
  name?: Input<string>;
  /**
   * Variables by name, in the order written, or the native list. An undefined value is left out.
   * @default none
   */
  env?: Input<
    | Record<string, Input<string | number | boolean | EnvSourceArgs | undefined>>
    | Input<k8s.types.input.core.v1.EnvVar>[]
    | undefined
  >;
  /**
   * Ports by name, or the native list.
   * @default none
   */
  ports?: Input<
    Record<string, Input<number | PortArgs | undefined>> | Input<k8s.types.input.core.v1.ContainerPort>[] | undefined
  >;
  /**
   * Mounts by path. Each adds its volume to the Pod, unless the Pod has that volume already.
   * @default none
   */
  mounts?: Input<Record<string, Input<MountArgs | undefined>>>;
  /**
   * The container is restarted when this fails.
   * @default none
   */
  livenessProbe?: Input<ProbeArgs | undefined>;
  /**
   * The Pod gets no traffic while this fails.
   * @default none
   */
  readinessProbe?: Input<ProbeArgs | undefined>;
  /**
   * The other probes wait until this has passed.
   * @default none
   */
  startupProbe?: Input<ProbeArgs | undefined>;
}

/**
 * A container that names its image. `ContainerArgs` itself may be a part of one, to spread into others.
 *
 * A plain `image: Input<string>` would also refuse a value of a type whose `image` is optional, such as the provider's
 * `Container`. Under `strictNullChecks` this union takes those, and still refuses an object that lacks the key.
 */
export type ContainerWithImage = undefined extends string
  ? ContainerArgs
  : ContainerArgs & ({ image: NonNullable<ContainerArgs["image"]> } | { image: undefined });

export type SecurityPreset = "restricted";

/** A native PodSpec, with shorthands. */
export interface PodSpecArgs extends Omit<k8s.types.input.core.v1.PodSpec, "containers" | "initContainers"> {
  /** At least one. */
  containers: Input<Input<ContainerWithImage>[]>;
  /**
   * They run to completion, one after another, before the containers start.
   * @default none
   */
  initContainers?: Input<Input<ContainerWithImage>[] | undefined>;
  /**
   * They start after the init containers and before the containers, and do not keep a Job from finishing.
   * @default none
   */
  sidecars?: Input<Input<ContainerWithImage>[] | undefined>;
  /**
   * Fills in the security contexts that this Pod Security level demands. What you set yourself wins.
   * @default no security context is added
   */
  securityPreset?: Input<SecurityPreset | undefined>;
}

export interface PodArgs extends PodSpecArgs {
  /**
   * The Pod's name in the cluster.
   * @default the component's name
   */
  name?: Input<string>;
  /** @default the provider's namespace */
  namespace?: Input<string>;
  /** @default none */
  labels?: Input<Record<string, Input<string>>>;
  /** @default none */
  annotations?: Input<Record<string, Input<string>>>;
  /**
   * LimitRanges that the same program creates or changes, as resources or manifests. Each stands in for the live one
   * of its name, and the Pod waits for those that are resources.
   * @default only the LimitRanges that the namespace has now
   */
  limitRanges?: Input<Input<LimitRangeInput>[]>;
  /**
   * What to do when the cluster would reject the Pod's requests and limits. Use `warn` where a webhook sets them.
   * @default "fail"
   */
  limitCheck?: Input<LimitCheck>;
}
