import type { input as k8s } from "@pulumi/kubernetes/types";
import type { Input } from "@pulumi/pulumi";
import type { LimitCheck, LimitRangeInput } from "../common/limit-ranges";
import type { SparkGatewayApiArgs, SparkIngressArgs, SparkIstioArgs, SparkRouting } from "./routing-args";
import type { SparkAzureArgs, SparkGcsArgs, SparkS3Args, SparkVolumeClaimArgs } from "./storage-args";

/** The deletion of old event logs. */
export interface SparkCleanerArgs {
  /**
   * Whether old logs are deleted. A plain value.
   * @default true
   */
  enabled?: boolean;
  /**
   * The age at which a log is deleted: a whole number and one of `ms`, `s`, `m`, `min`, `h`, `d`.
   * @default "30d"
   */
  maxAge?: Input<string>;
  /**
   * How often the cleaner runs.
   * @default Spark's own, `1d`
   */
  interval?: Input<string>;
  /**
   * The most logs to keep. The oldest go first.
   * @default no limit
   */
  maxNum?: Input<number>;
}

/** A cache of parsed applications on disk, which spares the heap. */
export interface SparkDiskStoreArgs {
  /**
   * The size at which Spark evicts applications, such as `500m` or `20g`.
   * @default "10g"
   */
  maxDiskUsage?: Input<string>;
  /**
   * An existing PersistentVolumeClaim that keeps the cache across restarts. For one replica only.
   * @default an emptyDir for each Pod
   */
  claimName?: Input<string>;
}

export interface SparkHistoryServerArgs {
  /** An image with Spark in `/opt/spark`, and the connector for the log directory's file system. */
  image: Input<string>;
  /**
   * The name of the Deployment, the Service and the route.
   * @default the component's name
   */
  name?: Input<string>;
  /**
   * The namespace. It is also part of the default path and log directory.
   * @default the provider's namespace
   */
  namespace?: Input<string>;
  /**
   * `Always`, `IfNotPresent` or `Never`.
   * @default "IfNotPresent"
   */
  imagePullPolicy?: Input<string>;
  /**
   * How many Pods serve the UI. From two, they only read and one further Pod cleans. A plain value.
   * @default 1
   */
  replicas?: number;
  /**
   * An existing ServiceAccount.
   * @default "default-editor"
   */
  serviceAccountName?: Input<string>;
  /**
   * The container's resources. A value replaces the whole default.
   * @default requests of 100m and 512Mi, limits of 1000m and 1Gi
   */
  resources?: Input<k8s.core.v1.ResourceRequirements>;
  /**
   * The deletion of old event logs.
   * @default logs are deleted after 30 days
   */
  cleaner?: SparkCleanerArgs;

  /**
   * An S3 bucket's bare name. The logs are in `s3a://<bucket>/pipelines/<namespace>/history`.
   * @default without `logDirectory` or `volumeClaim`, the bucket in Kubeflow's `artifact-repositories` ConfigMap
   */
  bucket?: Input<string>;
  /**
   * The directory of event logs, as any URI that Hadoop reads: `s3a://`, `gs://`, `abfss://`, `hdfs://`, `file:/`.
   * @default from `bucket` or `volumeClaim`
   */
  logDirectory?: Input<string>;
  /**
   * A PersistentVolumeClaim that holds the event logs.
   * @default none
   */
  volumeClaim?: Input<SparkVolumeClaimArgs>;
  /**
   * How to reach `bucket` or an `s3a://` directory.
   * @default AWS, with the ServiceAccount's web identity
   */
  s3?: Input<SparkS3Args>;
  /**
   * How to reach a `gs://` directory.
   * @default the Pod's workload identity
   */
  gcs?: Input<SparkGcsArgs>;
  /**
   * How to reach an `abfss://` directory.
   * @default nothing is configured
   */
  azure?: Input<SparkAzureArgs>;
  /**
   * The image's Spark version, such as `3.5` or `4`. It selects the class for S3 web identity.
   * @default a version in the image's tag, or else 3
   */
  sparkVersion?: Input<string>;

  /**
   * What routes requests to the server. A plain value.
   * @default Istio, unless the argument `gatewayApi` or `ingress` is given
   */
  routing?: SparkRouting;
  /**
   * The path under which the UI is served.
   * @default the path of `publicUrl`, or else `/sparkhistory/<namespace>`; `/` when `routing` is `none`
   */
  path?: Input<string>;
  /**
   * The address that browsers use, such as `https://kubeflow.example.com`. Redirects go there.
   * @default from the Ingress's host if it has TLS; otherwise redirects follow the request's host
   */
  publicUrl?: Input<string>;
  /**
   * Settings for routing by Istio.
   * @default Kubeflow's gateway, on every host
   */
  istio?: SparkIstioArgs;
  /**
   * Settings for routing by an HTTPRoute.
   * @default none
   */
  gatewayApi?: Input<SparkGatewayApiArgs>;
  /**
   * Settings for routing by an Ingress.
   * @default none
   */
  ingress?: Input<SparkIngressArgs>;

  /**
   * The JVM's heap, such as `768m` or `4g`.
   * @default the memory limit less a quarter or 384 MiB, whichever is more, and at least half of the limit
   */
  heap?: Input<string>;
  /**
   * More JVM options, one to an entry. They are on the command line, so a credential is refused: mount a file of such
   * options from a Secret, and give `-XX:VMOptionsFile=<path>`.
   * @default none
   */
  javaOptions?: Input<Input<string>[]>;
  /**
   * More Spark properties, in a plain map. A value that is an Output, or whose key suggests a credential, is passed
   * in a Secret instead of the command line.
   * @default none
   */
  sparkConf?: Record<string, Input<string>>;
  /**
   * Keeps parsed applications on disk. `true` takes the defaults.
   * @default everything is kept in the heap
   */
  diskStore?: Input<boolean | SparkDiskStoreArgs>;

  /**
   * Meets the `restricted` Pod Security level, as user 185 with a read-only root file system.
   * @default true
   */
  restricted?: Input<boolean>;
  /**
   * Fields to set over the Pod's security context.
   * @default none
   */
  podSecurityContext?: Input<k8s.core.v1.PodSecurityContext>;
  /**
   * Fields to set over the container's security context.
   * @default none
   */
  securityContext?: Input<k8s.core.v1.SecurityContext>;
  /**
   * Replaces the startup probe.
   * @default `GET /` every 5 seconds for 10 minutes
   */
  startupProbe?: Input<k8s.core.v1.Probe>;
  /**
   * Replaces the readiness probe.
   * @default `GET /` every 10 seconds, failing after 3
   */
  readinessProbe?: Input<k8s.core.v1.Probe>;
  /**
   * Replaces the liveness probe.
   * @default `GET /` every 30 seconds, failing after 5
   */
  livenessProbe?: Input<k8s.core.v1.Probe>;
  /**
   * More environment variables, as a map of literals or as Kubernetes' own list.
   * @default none
   */
  env?: Input<Record<string, Input<string>> | Input<k8s.core.v1.EnvVar>[]>;
  /**
   * ConfigMaps and Secrets to take variables from.
   * @default none
   */
  envFrom?: Input<Input<k8s.core.v1.EnvFromSource>[]>;
  /**
   * More volumes.
   * @default none
   */
  volumes?: Input<Input<k8s.core.v1.Volume>[]>;
  /**
   * More mounts. One at `/tmp` replaces the component's own.
   * @default none
   */
  volumeMounts?: Input<Input<k8s.core.v1.VolumeMount>[]>;
  /**
   * Init containers and sidecars.
   * @default none
   */
  initContainers?: Input<Input<k8s.core.v1.Container>[]>;
  /**
   * Secrets for pulling the image.
   * @default those of the ServiceAccount
   */
  imagePullSecrets?: Input<Input<k8s.core.v1.LocalObjectReference>[]>;
  /**
   * Labels that the node must have.
   * @default any node
   */
  nodeSelector?: Input<Record<string, Input<string>>>;
  /**
   * The Pods' tolerations.
   * @default none
   */
  tolerations?: Input<Input<k8s.core.v1.Toleration>[]>;
  /**
   * The Pods' affinity.
   * @default none
   */
  affinity?: Input<k8s.core.v1.Affinity>;
  /**
   * How the Pods spread over nodes or zones.
   * @default the scheduler's own spreading
   */
  topologySpreadConstraints?: Input<Input<k8s.core.v1.TopologySpreadConstraint>[]>;
  /**
   * The Pods' PriorityClass.
   * @default the cluster's default
   */
  priorityClassName?: Input<string>;
  /**
   * Any PodSpec field that has no argument of its own, such as `hostAliases` or `runtimeClassName`.
   * @default none
   */
  podSpec?: Input<Record<string, unknown>>;
  /**
   * The serving Deployment's strategy.
   * @default a rolling update; the old Pod stops first if it compacts logs or holds the disk store's claim
   */
  strategy?: Input<k8s.apps.v1.DeploymentStrategy>;
  /**
   * More labels for every object and Pod.
   * @default none
   */
  labels?: Input<Record<string, Input<string>>>;
  /**
   * Annotations for every object, but not for the Pods.
   * @default none
   */
  annotations?: Input<Record<string, Input<string>>>;
  /**
   * More labels for the Pods.
   * @default none
   */
  podLabels?: Input<Record<string, Input<string>>>;
  /**
   * Annotations for the Pods.
   * @default none
   */
  podAnnotations?: Input<Record<string, Input<string>>>;
  /**
   * LimitRanges to check against, for those that the same program has not created yet.
   * @default only those that are in the namespace
   */
  limitRanges?: Input<Input<LimitRangeInput>[]>;
  /**
   * What to do when a LimitRange would refuse the Pods. A plain value.
   * @default "fail"
   */
  limitCheck?: LimitCheck;

  /**
   * Creates a ClusterRole, aggregated into `kubeflow-edit`, that lets every Kubeflow editor manage objects of these
   * kinds in their own namespace. That includes any EnvoyFilter and VirtualService. A plain value.
   * @default false
   */
  kubeflowEditorRole?: boolean;
  /**
   * Takes over the objects that the spark-history-server-controller made under this name, without deleting them.
   * It needs a plain `name` and `namespace`, and is plain itself.
   * @default false
   */
  adopt?: boolean;
}
