import type { Unwrap } from "@pulumi/pulumi";
import type { SparkHistoryServerArgs } from "./args";
import { formatMebibytes, heapFor, parseMebibytes } from "./heap";
import type { SparkRouting } from "./routing-args";

/** The arguments once their Outputs have resolved. */
export type ResolvedArgs = Unwrap<SparkHistoryServerArgs> & { name: string; namespace: string };

export interface SparkCleanerSpec {
  enabled: boolean;
  maxAge: string;
  interval?: string;
  maxNum?: number;
}

export interface SparkResourcesSpec {
  requests?: Record<string, string>;
  limits?: Record<string, string>;
}

/** What the server runs with: the main arguments, with their defaults filled in. */
export interface SparkHistoryServerSpec {
  name: string;
  namespace: string;
  image: string;
  imagePullPolicy: string;
  replicas: number;
  serviceAccountName: string;
  resources: SparkResourcesSpec;
  cleaner: SparkCleanerSpec;
  /** As given or looked up. Absent with `logDirectory` or `volumeClaim`. */
  bucket?: string;
  logDirectory: string;
  sparkVersion: string;
  heap: string;
  restricted: boolean;
  routing: SparkRouting;
  path: string;
  /** The scheme, host and port alone. */
  publicUrl?: string;
}

/** What the Pod's own parts are worked out from. `resolved` lacks the arguments that only pass through. */
export interface Server {
  resolved: ResolvedArgs;
  spec: SparkHistoryServerSpec;
  /** Whether the user mounts a volume at `/tmp`. */
  mountsTmp: boolean;
}

export const PORT = 18080;
export const PORT_NAME = "historyport";
export const DEFAULT_REPLICAS = 1;
export const DEFAULT_LOG_MOUNT = "/var/spark-events";
export const CLEANER_SUFFIX = "-cleaner";
export const CONFIG_SUFFIX = "-config";

export function defaultResources(): SparkResourcesSpec {
  return { requests: { cpu: "100m", memory: "512Mi" }, limits: { cpu: "1000m", memory: "1Gi" } };
}

/** The original controller's labels. A Deployment's selector cannot change, so adoption depends on these. */
export function selectorLabels<T>(name: T, namespace: T) {
  return { "app.kubernetes.io/name": name, "app.kubernetes.io/instance": namespace };
}

export function routingOf(args: { routing?: unknown; gatewayApi?: unknown; ingress?: unknown }): SparkRouting {
  const implied = args.gatewayApi !== undefined ? "gatewayApi" : args.ingress !== undefined ? "ingress" : "istio";
  return (args.routing ?? implied) as SparkRouting;
}

/** Where browsers find the server. */
export type Address = Pick<SparkHistoryServerSpec, "routing" | "path" | "publicUrl">;

export function addressOf(
  args: Pick<ResolvedArgs, "namespace" | "routing" | "path" | "publicUrl" | "gatewayApi" | "ingress">,
): Address {
  const routing = routingOf(args);
  const url = args.publicUrl === undefined ? undefined : new URL(args.publicUrl);
  const fallback = routing === "none" ? "/" : `/sparkhistory/${args.namespace}`;
  const path = trimPath(args.path ?? (url !== undefined && url.pathname !== "/" ? url.pathname : fallback));
  const { host, tlsSecretName } = args.ingress ?? {};
  const secureHost = host !== undefined && !host.startsWith("*") && tlsSecretName !== undefined;
  const publicUrl = url?.origin ?? (secureHost ? `https://${host}` : undefined);
  return { routing, path, ...(publicUrl === undefined ? {} : { publicUrl }) };
}

export function trimPath(path: string): string {
  return path.replace(/(?<=.)\/$/, "");
}

/** The path as something to put before another: empty for `/`. */
export function prefixOf({ path }: { path: string }): string {
  return path === "/" ? "" : path;
}

/** The major and minor version in a tag such as `4.1.2-java21` or `v3.5.1`. */
function versionInTag(image: string): string | undefined {
  const tag = /:([^:/]+)$/.exec(image.replace(/@.*$/, ""))?.[1] ?? "";
  return (/spark[-_]?v?([2-4]\.\d)(?!\d)/i.exec(tag) ?? /^v?([34]\.\d)(?!\d)/.exec(tag))?.[1];
}

/** The arguments whose text can be in the log directory. */
export function locationOf({ namespace, bucket, logDirectory, volumeClaim }: SparkHistoryServerArgs): unknown[] {
  return [namespace, bucket, logDirectory, volumeClaim];
}

function logDirectoryOf({ logDirectory, volumeClaim, bucket, namespace }: ResolvedArgs): string {
  if (logDirectory !== undefined) return logDirectory;
  if (volumeClaim !== undefined) return `file:${volumeClaim.mountPath ?? DEFAULT_LOG_MOUNT}`;
  return `s3a://${bucket}/pipelines/${namespace}/history`;
}

export function withDefaults(args: ResolvedArgs): SparkHistoryServerSpec {
  const resources = args.resources ?? defaultResources();
  const { enabled = true, maxAge = "30d", ...cleaner } = args.cleaner ?? {};
  return {
    name: args.name,
    namespace: args.namespace,
    image: args.image,
    imagePullPolicy: args.imagePullPolicy ?? "IfNotPresent",
    replicas: args.replicas ?? DEFAULT_REPLICAS,
    serviceAccountName: args.serviceAccountName ?? "default-editor",
    resources,
    cleaner: { enabled, maxAge, ...cleaner },
    ...(args.bucket === undefined ? {} : { bucket: args.bucket }),
    logDirectory: logDirectoryOf(args),
    sparkVersion: args.sparkVersion ?? versionInTag(args.image) ?? "3",
    heap: formatMebibytes(parseMebibytes(args.heap) ?? heapFor(resources.limits?.memory)),
    restricted: args.restricted ?? true,
    ...addressOf(args),
  };
}
