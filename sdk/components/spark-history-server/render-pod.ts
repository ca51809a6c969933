import type { input as k8s } from "@pulumi/kubernetes/types";
import type { Fields } from "../../kube/object";
import { restrictedContainerContext, restrictedPodContext } from "../common/restricted";
import {
  changesLogs,
  COMPACTION,
  diskStoreOf,
  optionsVariable,
  renderProperties,
  STORE_PATH,
  type PodRole,
} from "./render-properties";
import { renderStorage, type Mounted } from "./render-storage";
import { CONFIG_SUFFIX, PORT, PORT_NAME, type ResolvedArgs, type SparkHistoryServerSpec } from "./spec";

export const PROPERTIES_FILE = "spark.properties";
const CONFIG_PATH = "/var/run/secrets/spark";
/** The official image names its user, and the kubelet can verify only a number as not root. */
const SPARK_UID = 185;

/** The arguments that are PodSpec fields of the same name. */
export const POD_FIELDS = [
  "initContainers",
  "imagePullSecrets",
  "nodeSelector",
  "tolerations",
  "affinity",
  "topologySpreadConstraints",
  "priorityClassName",
] as const;

function ownVolumes(args: ResolvedArgs, { keysInSecret }: PodRole): Mounted[] {
  const volumes: Mounted[] = [];
  if (!args.volumeMounts?.some(({ mountPath }) => mountPath === "/tmp")) {
    volumes.push({ name: "spark-tmp", source: { emptyDir: {} }, mount: { mountPath: "/tmp" } });
  }
  const store = diskStoreOf(args);
  if (store !== undefined) {
    const { claimName } = store;
    const source = claimName === undefined ? { emptyDir: {} } : { persistentVolumeClaim: { claimName } };
    volumes.push({ name: "spark-store", source, mount: { mountPath: STORE_PATH } });
  }
  if (keysInSecret.length > 0) {
    const source = { secret: { secretName: args.name + CONFIG_SUFFIX } };
    volumes.push({ name: "spark-config", source, mount: { mountPath: CONFIG_PATH, readOnly: true } });
  }
  return volumes;
}

function probes(args: ResolvedArgs, { keysInSecret }: PodRole): Fields {
  // Behind a login filter or TLS, a healthy server refuses the kubelet's request.
  const guarded = [...Object.keys(args.sparkConf ?? {}), ...keysInSecret].some((key) =>
    /^spark\.(ui\.filters|ssl\.(historyServer\.)?enabled)$/.test(key),
  );
  const probe = (periodSeconds: number, failureThreshold: number) => ({
    ...(guarded ? { tcpSocket: { port: PORT_NAME } } : { httpGet: { path: "/", port: PORT_NAME } }),
    periodSeconds,
    timeoutSeconds: Math.min(periodSeconds, 10),
    failureThreshold,
  });
  return {
    startupProbe: args.startupProbe ?? probe(5, 120),
    readinessProbe: args.readinessProbe ?? probe(10, 3),
    livenessProbe: args.livenessProbe ?? probe(30, 5),
  };
}

function securityContexts(args: ResolvedArgs, { restricted }: SparkHistoryServerSpec) {
  // The kubelet changes the group of every file in every volume to fsGroup, which must not happen to the user's logs.
  const ownsStore = diskStoreOf(args)?.claimName !== undefined && args.volumeClaim === undefined;
  const user = { runAsUser: SPARK_UID, runAsGroup: SPARK_UID, fsGroup: ownsStore ? SPARK_UID : undefined };
  if (!restricted) return { pod: args.podSecurityContext, container: args.securityContext };
  return {
    pod: restrictedPodContext({ ...user, ...args.podSecurityContext }),
    container: restrictedContainerContext({ readOnlyRootFilesystem: true, ...args.securityContext }),
    initContainers: args.initContainers?.map((container) => ({
      ...container,
      securityContext: restrictedContainerContext(container.securityContext),
    })),
  };
}

export function renderPodSpec(args: ResolvedArgs, spec: SparkHistoryServerSpec, role: PodRole): k8s.core.v1.PodSpec {
  const storage = renderStorage(args, spec, !role.reader && changesLogs(args));
  const volumes = [...(storage.volume ? [storage.volume] : []), ...ownVolumes(args, role)];
  const properties = renderProperties(args, spec, storage, role).map(([key, value]) => `-D${key}=${value}`);
  const security = securityContexts(args, spec);
  const { env = [] } = args;
  const container = {
    name: spec.name,
    image: spec.image,
    imagePullPolicy: spec.imagePullPolicy,
    command: ["/opt/spark/bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
    args: role.keysInSecret.length > 0 ? ["--properties-file", `${CONFIG_PATH}/${PROPERTIES_FILE}`] : undefined,
    env: [
      { name: "SPARK_DAEMON_MEMORY", value: spec.heap },
      { name: "SPARK_HISTORY_OPTS", value: optionsVariable([...(args.javaOptions ?? []), ...properties]) },
      ...Object.entries(storage.secretEnv ?? {}).map(([name, secretKeyRef]) => ({ name, valueFrom: { secretKeyRef } })),
      ...(Array.isArray(env) ? env : Object.entries(env).map(([name, value]) => ({ name, value }))),
    ],
    envFrom: args.envFrom,
    ports: [{ name: PORT_NAME, containerPort: PORT, protocol: "TCP" }],
    resources: spec.resources,
    ...probes(args, role),
    securityContext: security.container,
    volumeMounts: [...volumes.map(({ name, mount }) => ({ name, ...mount })), ...(args.volumeMounts ?? [])],
  };
  return {
    // A Service named spark-master or spark-local would otherwise set variables that Spark reads.
    enableServiceLinks: false,
    ...args.podSpec,
    ...Object.fromEntries(POD_FIELDS.map((key) => [key, args[key]])),
    initContainers: security.initContainers ?? args.initContainers,
    serviceAccountName: spec.serviceAccountName,
    securityContext: security.pod,
    containers: [container],
    volumes: [...volumes.map(({ name, source }) => ({ name, ...source })), ...(args.volumes ?? [])],
  };
}

/** The old Pod stops first where two at once would lock the store or corrupt the logs. */
export function servingStrategy(
  args: Pick<ResolvedArgs, "strategy" | "diskStore" | "replicas">,
  sparkConfKeys: readonly string[],
): k8s.apps.v1.DeploymentStrategy | undefined {
  const compacts = sparkConfKeys.includes(COMPACTION) && (args.replicas ?? 1) === 1;
  if (args.strategy !== undefined || !(compacts || diskStoreOf(args)?.claimName !== undefined)) return args.strategy;
  // Not Recreate: the server refuses to apply that over the rollingUpdate that it has defaulted.
  return { type: "RollingUpdate", rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
}
