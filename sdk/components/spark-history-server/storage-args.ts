import type { Input } from "@pulumi/pulumi";

/** One key of a Secret in the server's namespace. */
export interface SparkSecretKeyArgs {
  /** The Secret's name. */
  name: Input<string>;
  /** The key that holds the value. */
  key: Input<string>;
}

export interface SparkS3Args {
  /**
   * The URL of an S3-compatible store, such as `http://minio.storage:9000`.
   * @default AWS
   */
  endpoint?: Input<string>;
  /**
   * The bucket's region.
   * @default the connector finds it
   */
  region?: Input<string>;
  /**
   * Puts the bucket in the request's path instead of its host name.
   * @default on when there is an `endpoint`
   */
  pathStyleAccess?: Input<boolean>;
  /**
   * Where the access key's ID is. Give it together with `secretKeySecret`.
   * @default web identity is used
   */
  accessKeySecret?: Input<SparkSecretKeyArgs>;
  /**
   * Where the secret access key is.
   * @default web identity is used
   */
  secretKeySecret?: Input<SparkSecretKeyArgs>;
  /**
   * The class for `fs.s3a.aws.credentials.provider`.
   * @default Hadoop's own chain with keys; otherwise the web identity class for the Spark version
   */
  credentialsProvider?: Input<string>;
}

export interface SparkGcsArgs {
  /**
   * Where a service account's JSON key file is.
   * @default the Pod's workload identity
   */
  keyFileSecret?: Input<SparkSecretKeyArgs>;
}

/** Either `accountKeySecret`, or `tenantId` and `clientId`. */
export interface SparkAzureArgs {
  /**
   * The Microsoft Entra tenant.
   * @default none
   */
  tenantId?: Input<string>;
  /**
   * The application or managed identity.
   * @default none
   */
  clientId?: Input<string>;
  /**
   * Where the application's client secret is.
   * @default workload identity is used
   */
  clientSecret?: Input<SparkSecretKeyArgs>;
  /**
   * Where the storage account's key is.
   * @default OAuth is used
   */
  accountKeySecret?: Input<SparkSecretKeyArgs>;
}

export interface SparkVolumeClaimArgs {
  /** An existing PersistentVolumeClaim. The component never creates or deletes it. */
  claimName: Input<string>;
  /**
   * The directory of the volume that holds the logs, and nothing else: the cleaner deletes other old files too.
   * @default the volume's root
   */
  subPath?: Input<string>;
  /**
   * Where it is mounted. Jobs that use `eventLogConf` must mount it there too.
   * @default "/var/spark-events"
   */
  mountPath?: Input<string>;
}
