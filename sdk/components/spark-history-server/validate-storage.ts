import { isFields, type Fields } from "../../kube/object";
import { isKnown, matching, nonEmptyText, objectOf, required, trueOrFalse, type Check } from "../../validation/checks";
import { dnsSubdomain } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import type {
  SparkAzureArgs,
  SparkGcsArgs,
  SparkS3Args,
  SparkSecretKeyArgs,
  SparkVolumeClaimArgs,
} from "./storage-args";

/** The message leaves out the value, which has a password. */
export function withoutCredentials(check: Check): Check {
  return (problems, path, value) => {
    if (typeof value !== "string" || !/^[^/]*\/\/[^/@]*:(?!\d+\/)[^@]*@|[?&](sig|x-amz-signature)=/i.test(value)) {
      return check(problems, path, value);
    }
    problems.add(path, "holds a credential, which would be on Spark's command line. Refer to a Secret instead.");
  };
}

export const bucket = withoutCredentials(
  matching(
    /^[A-Za-z0-9][\w.-]{0,254}$/,
    'Give the bare name, such as "my-bucket". For a scheme or a directory of your own, use logDirectory.',
  ),
);

export const logDirectory = withoutCredentials(
  matching(/^([a-z][a-z0-9+.-]*:)?\/./, 'Give a URI such as "s3a://bucket/logs", or an absolute path.'),
);

const secretKey = objectOf<SparkSecretKeyArgs>({
  name: required(dnsSubdomain()),
  key: required(matching(/^[\w.-]+$/, 'A Secret\'s key has letters, digits, "-", "_" and ".".')),
});

/** Someone may well put the credential itself here, so the value is never shown. */
const secretReference: Check = (problems, path, value) => {
  if (!isKnown(value) || isFields(value)) secretKey(problems, path, value);
  else problems.add(path, "must say where the credential is, as { name, key } of a Secret, not hold the credential.");
};

export const s3 = objectOf<SparkS3Args>(
  {
    endpoint: withoutCredentials(matching(/^(https?:\/\/)?[\w[][^\s"']*$/, 'Give a URL such as "http://minio:9000".')),
    region: nonEmptyText,
    pathStyleAccess: trueOrFalse,
    accessKeySecret: secretReference,
    secretKeySecret: secretReference,
    credentialsProvider: nonEmptyText,
  },
  (problems, path, { accessKeySecret, secretKeySecret }) => {
    if ((accessKeySecret === undefined) === (secretKeySecret === undefined)) return;
    problems.add(path, "needs both accessKeySecret and secretKeySecret, or neither.");
  },
);

export const gcs = objectOf<SparkGcsArgs>({ keyFileSecret: secretReference });

export const azure = objectOf<SparkAzureArgs>(
  {
    tenantId: matching(/^[\w.-]+$/, "Give the tenant's ID or domain."),
    clientId: nonEmptyText,
    clientSecret: secretReference,
    accountKeySecret: secretReference,
  },
  (problems, path, { tenantId, clientId, clientSecret, accountKeySecret }) => {
    const valid =
      accountKeySecret === undefined
        ? tenantId !== undefined && clientId !== undefined
        : (tenantId ?? clientId ?? clientSecret) === undefined;
    if (!valid) problems.add(path, "needs either tenantId and clientId, or accountKeySecret alone.");
  },
);

export const volumeClaim = objectOf<SparkVolumeClaimArgs>({
  claimName: required(dnsSubdomain()),
  subPath: matching(/^(?!\/)(?!(.*\/)?\.\.(\/|$))./s, 'Give a relative path without "..".'),
  mountPath: matching(/^\/(?!tmp\/?$)[^:]+$/, 'Give an absolute path without ":", other than / and /tmp.'),
});

const LOCATIONS = ["bucket", "logDirectory", "volumeClaim"] as const;
const SCHEMES = { s3: ["s3a"], gcs: ["gs"], azure: ["abfs", "abfss"] };

/** One place for the logs, and no settings for a store that is not that place. */
export function checkLocation(problems: Problems, args: Fields): void {
  const [first, second] = LOCATIONS.filter((key) => isKnown(args[key]));
  if (second !== undefined) return problems.add(second, `cannot be given with ${first}. Name one place for the logs.`);
  if (LOCATIONS.some((key) => args[key] !== undefined && !isKnown(args[key]))) return;
  const scheme = first === "volumeClaim" ? "file" : String(args.logDirectory ?? "s3a:").split(":")[0];
  for (const [store, schemes] of Object.entries(SCHEMES)) {
    if (!isKnown(args[store]) || schemes.includes(scheme ?? "")) continue;
    problems.add(store, `has no effect unless logDirectory starts with ${schemes.at(-1)}://. Change one of them.`);
  }
}
