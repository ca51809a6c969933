import type { Fields } from "../../kube/object";
import { DEFAULT_LOG_MOUNT, type ResolvedArgs, type SparkHistoryServerSpec } from "./spec";

/** A volume with its one mount. */
export interface Mounted {
  name: string;
  source: Fields;
  mount: { mountPath: string; subPath?: string; readOnly?: boolean };
}

/** What a Pod needs in order to read the log directory. Credentials appear only as references to Secrets. */
export interface Storage {
  /** Hadoop's properties, without the `spark.hadoop.` prefix. */
  hadoop?: Record<string, string | undefined>;
  /** Environment variables, each from a Secret's key. */
  secretEnv?: Record<string, { name: string; key: string }>;
  volume?: Mounted;
}

/** Spark 4 moved from the AWS SDK 1 to 2, and Hadoop does not translate this class's name. */
function webIdentityClass(sparkVersion: string): string {
  return Number.parseInt(sparkVersion, 10) >= 4
    ? "software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider"
    : "com.amazonaws.auth.WebIdentityTokenCredentialsProvider";
}

function s3Storage(s3: NonNullable<ResolvedArgs["s3"]>, sparkVersion: string): Storage {
  const { endpoint, region, accessKeySecret, secretKeySecret } = s3;
  const keys = accessKeySecret &&
    secretKeySecret && { AWS_ACCESS_KEY_ID: accessKeySecret, AWS_SECRET_ACCESS_KEY: secretKeySecret };
  return {
    hadoop: {
      "fs.s3a.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
      // Hadoop's own chain reads keys from the environment.
      "fs.s3a.aws.credentials.provider": s3.credentialsProvider ?? (keys ? undefined : webIdentityClass(sparkVersion)),
      "fs.s3a.endpoint": endpoint,
      "fs.s3a.endpoint.region": region,
      "fs.s3a.path.style.access": (s3.pathStyleAccess ?? (endpoint === undefined ? undefined : true))?.toString(),
      "fs.s3a.connection.ssl.enabled": endpoint?.startsWith("http://") ? "false" : undefined,
    },
    secretEnv: keys,
  };
}

function gcsStorage({ keyFileSecret }: NonNullable<ResolvedArgs["gcs"]>): Storage {
  const hadoop = { "fs.gs.impl": "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem" };
  if (keyFileSecret === undefined) return { hadoop };
  const [mountPath, path] = ["/var/run/secrets/gcs", "key.json"];
  return {
    hadoop: {
      ...hadoop,
      "fs.gs.auth.type": "SERVICE_ACCOUNT_JSON_KEYFILE",
      "fs.gs.auth.service.account.json.keyfile": `${mountPath}/${path}`,
    },
    volume: {
      name: "spark-gcs-key",
      source: { secret: { secretName: keyFileSecret.name, items: [{ key: keyFileSecret.key, path }] } },
      mount: { mountPath, readOnly: true },
    },
  };
}

/** Hadoop expands `${env.NAME}` when it reads a property, so the command line has only the variable's name. */
function azureStorage({
  tenantId,
  clientId,
  clientSecret,
  accountKeySecret,
}: NonNullable<ResolvedArgs["azure"]>): Storage {
  if (accountKeySecret !== undefined) {
    return {
      hadoop: { "fs.azure.account.auth.type": "SharedKey", "fs.azure.account.key": "${env.AZURE_STORAGE_KEY}" },
      secretEnv: { AZURE_STORAGE_KEY: accountKeySecret },
    };
  }
  const oauth = (provider: string) => ({
    "fs.azure.account.auth.type": "OAuth",
    "fs.azure.account.oauth.provider.type": `org.apache.hadoop.fs.azurebfs.oauth2.${provider}`,
    "fs.azure.account.oauth2.client.id": clientId,
  });
  if (clientSecret === undefined) {
    return {
      hadoop: {
        ...oauth("WorkloadIdentityTokenProvider"),
        "fs.azure.account.oauth2.msi.tenant": tenantId,
        "fs.azure.account.oauth2.token.file": "${env.AZURE_FEDERATED_TOKEN_FILE}",
      },
    };
  }
  return {
    hadoop: {
      ...oauth("ClientCredsTokenProvider"),
      "fs.azure.account.oauth2.client.endpoint": `https://login.microsoftonline.com/${tenantId}/oauth2/token`,
      "fs.azure.account.oauth2.client.secret": "${env.AZURE_CLIENT_SECRET}",
    },
    secretEnv: { AZURE_CLIENT_SECRET: clientSecret },
  };
}

/** Azure's webhook mounts the federated token only in a Pod with this label. */
export function storageLabels(azure: ResolvedArgs["azure"]): Record<string, string> {
  const federated = azure !== undefined && azure.clientSecret === undefined && azure.accountKeySecret === undefined;
  return federated ? { "azure.workload.identity/use": "true" } : {};
}

/** @param writes whether this Pod deletes or compacts logs */
export function renderStorage(args: ResolvedArgs, spec: SparkHistoryServerSpec, writes: boolean): Storage {
  if (args.volumeClaim !== undefined) {
    const { claimName, subPath, mountPath = DEFAULT_LOG_MOUNT } = args.volumeClaim;
    const mount = { mountPath, subPath, readOnly: writes ? undefined : true };
    return { volume: { name: "spark-events", source: { persistentVolumeClaim: { claimName } }, mount } };
  }
  if (spec.logDirectory.startsWith("s3a://")) return s3Storage(args.s3 ?? {}, spec.sparkVersion);
  if (spec.logDirectory.startsWith("gs://")) return gcsStorage(args.gcs ?? {});
  return args.azure === undefined ? {} : azureStorage(args.azure);
}
