import type { input as k8s } from "@pulumi/kubernetes/types";
import type { Input } from "@pulumi/pulumi";
import type { Fields } from "../../kube/object";
import { asSecretAs, changeAt, derive, fromEntriesOf, joinLists, readAt } from "../../pulumi/inputs";
import { restrictedContainerContext, restrictedPodContext } from "../common/restricted";
import type { Named } from "./context";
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
import { CONFIG_SUFFIX, locationOf, PORT, PORT_NAME, type ResolvedArgs, type Server } from "./spec";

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

function ownVolumes({ resolved: args, mountsTmp }: Server, { keysInSecret }: PodRole): Mounted[] {
  const volumes: Mounted[] = [];
  if (!mountsTmp) {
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

function probes(args: Named, { keysInSecret }: PodRole): Fields {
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
    startupProbe: derive(args.startupProbe, (own) => own ?? probe(5, 120)),
    readinessProbe: derive(args.readinessProbe, (own) => own ?? probe(10, 3)),
    livenessProbe: derive(args.livenessProbe, (own) => own ?? probe(30, 5)),
  };
}

function securityContexts(args: Named, { resolved, spec }: Server) {
  const { podSecurityContext, securityContext, initContainers } = args;
  if (!spec.restricted) return { pod: podSecurityContext, container: securityContext, initContainers };
  // The kubelet changes the group of every file in every volume to fsGroup, which must not happen to the user's logs.
  const ownsStore = diskStoreOf(resolved)?.claimName !== undefined && resolved.volumeClaim === undefined;
  const user = { runAsUser: SPARK_UID, runAsGroup: SPARK_UID, fsGroup: ownsStore ? SPARK_UID : undefined };
  const restrict = (container: unknown) =>
    changeAt(container, ["securityContext"], (own) => restrictedContainerContext(own as object | undefined));
  return {
    pod: derive(podSecurityContext, (own) => restrictedPodContext({ ...user, ...own })),
    container: derive(securityContext, (own) => restrictedContainerContext({ readOnlyRootFilesystem: true, ...own })),
    initContainers: fromEntriesOf([initContainers], ([list]) => (list as unknown[] | undefined)?.map(restrict)),
  };
}

/** For each part that is worked out from arguments, those whose text can be in it. */
function sourcesOfParts(args: Named) {
  const { name, volumeClaim, s3, gcs, azure, diskStore } = args;
  const address = [args.path, args.publicUrl, readAt(args.ingress, ["host"])];
  return {
    heap: [args.heap, readAt(args.resources, ["limits", "memory"])],
    options: [locationOf(args), address, s3, azure, args.cleaner, diskStore, args.javaOptions],
    credentials: [
      ...["accessKeySecret", "secretKeySecret"].map((key) => readAt(s3, [key])),
      ...["clientSecret", "accountKeySecret"].map((key) => readAt(azure, [key])),
    ],
    volumes: [name, volumeClaim, gcs, readAt(diskStore, ["claimName"])],
  };
}

function variablesOf(env: Named["env"]): unknown {
  return derive(env, (given = []) =>
    Array.isArray(given) ? given : Object.entries(given).map(([name, value]) => ({ name, value })),
  );
}

/** Each Output in `args` keeps to its own place, so that a secret variable hides nothing else from a policy. */
export function renderPodSpec(args: Named, server: Server, role: PodRole): Input<k8s.core.v1.PodSpec> {
  const { resolved, spec } = server;
  const storage = renderStorage(resolved, spec, !role.reader && changesLogs(args));
  const volumes = [...(storage.volume ? [storage.volume] : []), ...ownVolumes(server, role)];
  const properties = renderProperties(resolved, spec, storage, role).map(([key, value]) => `-D${key}=${value}`);
  const options = optionsVariable([...(resolved.javaOptions ?? []), ...properties]);
  const credentials = Object.entries(storage.secretEnv ?? {});
  const security = securityContexts(args, server);
  const sources = sourcesOfParts(args);

  const env = [
    { name: "SPARK_DAEMON_MEMORY", value: asSecretAs(sources.heap, spec.heap) },
    { name: "SPARK_HISTORY_OPTS", value: asSecretAs(sources.options, options) },
    ...credentials.map(([name, ref]) => ({ name, valueFrom: { secretKeyRef: asSecretAs(sources.credentials, ref) } })),
  ];
  const mounts = volumes.map(({ name, mount }) => asSecretAs(sources.volumes, { name, ...mount }));
  const sourced = volumes.map(({ name, source }) => asSecretAs(sources.volumes, { name, ...source }));
  const container = {
    name: args.name,
    image: args.image,
    imagePullPolicy: asSecretAs(args.imagePullPolicy, spec.imagePullPolicy),
    command: ["/opt/spark/bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
    args: role.keysInSecret.length > 0 ? ["--properties-file", `${CONFIG_PATH}/${PROPERTIES_FILE}`] : undefined,
    env: joinLists(env, variablesOf(args.env)),
    envFrom: args.envFrom,
    ports: [{ name: PORT_NAME, containerPort: PORT, protocol: "TCP" }],
    resources: derive(args.resources, (own) => own ?? spec.resources),
    ...probes(args, role),
    securityContext: security.container,
    volumeMounts: joinLists(mounts, args.volumeMounts),
  };
  const own = {
    ...Object.fromEntries(POD_FIELDS.map((key) => [key, args[key]])),
    initContainers: security.initContainers,
    serviceAccountName: asSecretAs(args.serviceAccountName, spec.serviceAccountName),
    securityContext: security.pod,
    containers: [container],
    volumes: joinLists(sourced, args.volumes),
  };
  // A Service named spark-master or spark-local would otherwise set variables that Spark reads.
  const complete = ([podSpec]: unknown[]) => ({ enableServiceLinks: false, ...(podSpec as Fields), ...own });
  return fromEntriesOf([args.podSpec], complete) as Input<k8s.core.v1.PodSpec>;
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
