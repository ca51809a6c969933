import * as pulumi from "@pulumi/pulumi";
import { connect, type Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import { computedIn } from "../kube/lookup";
import { field, isFields, textAt, type Fields } from "../kube/object";
import { helmDriverOf, PROVIDER_TYPE } from "../kube/pulumi-provider";
import { UNKNOWN } from "../kube/unknown";
import type { Check } from "../validation/checks";
import { hostOfRun } from "./host";
import { promptListener } from "./log";
import { readProps } from "./props";
import { registeredState } from "./stack-state";
import { urnOf } from "./urns";

const CONNECTION_KEYS = ["kubeconfig", "context", "cluster", "namespace"] as const;
const KEYS = [
  ...CONNECTION_KEYS,
  ...["renderYamlToDirectory", "skipUpdateUnreachable", "enableConfigMapMutable", "enableSecretMutable"],
  "helmReleaseSettings",
];

/** Where a Kubernetes provider writes. */
export type Destination = { is: "files" } | { is: "not known yet" } | ClusterDestination;

export interface ClusterDestination {
  is: "cluster";
  connect(): Promise<Cluster>;
  mayBeUnreachable: boolean;
  /** The provider's own setting, and not its context's. */
  namespace?: string;
  /** ConfigMap and Secret, if the provider updates their data and does not replace them for it. */
  mutableKinds: string[];
  helmDriver: string;
  /** The provider takes its cluster from an environment that may not be this process's. */
  mayBeElsewhere: boolean;
}

/** A preview is over soon. An update can take long, and the hook reads again before any write. */
const MAX_AGE_MS = { preview: 60_000, update: 10_000 };

/** A run's Kubernetes providers: one connection for each, and one snapshot for each connection. */
export class Providers {
  private readonly destinations = new Map<string, Promise<Destination>>();
  private readonly snapshots = new Map<Cluster, Snapshot>();
  private readonly freshSnapshots = new Map<Cluster, Snapshot>();

  private readonly envVarMappings = new Map<string, Fields | undefined>();

  /** The transformation that notes a provider's `envVarMappings`. The engine keeps them from transforms and outputs. */
  readonly remember: pulumi.ResourceTransformation = ({ type, opts, resource }) => {
    if (type !== PROVIDER_TYPE) return undefined;
    const mappings = field(opts, "envVarMappings");
    // The resource has its URN once its constructor has returned.
    const noted = Promise.resolve().then(() => urnOf(resource));
    noted.then((urn) => this.envVarMappings.set(urn, isFields(mappings) ? mappings : undefined)).catch(() => undefined);
    return undefined;
  };

  /** @param provider undefined for the default provider */
  async destinationOf(provider: pulumi.ProviderResource | undefined): Promise<Destination> {
    const urn = provider ? await urnOf(provider) : "";
    return computedIn(this.destinations, urn, () => this.read(urn));
  }

  private async read(urn: string): Promise<Destination> {
    const configuration = urn ? await explicitConfiguration(urn) : defaultConfiguration();
    const knowsEnvironment = hostOfRun() !== "inline" && (urn === "" || this.envVarMappings.has(urn));
    return destinationFor(configuration, this.envVarMappings.get(urn), knowsEnvironment);
  }

  snapshotOf(cluster: Cluster): Snapshot {
    const maxAgeMs = MAX_AGE_MS[pulumi.runtime.isDryRun() ? "preview" : "update"];
    return computedIn(this.snapshots, cluster, () => new Snapshot(cluster, { maxAgeMs }));
  }

  /** For objects that this update may just have written. It shares only the reads that are under way. */
  freshSnapshotOf(cluster: Cluster): Snapshot {
    if (pulumi.runtime.isDryRun()) return this.snapshotOf(cluster);
    return computedIn(this.freshSnapshots, cluster, () => new Snapshot(cluster, { maxAgeMs: 0 }));
  }
}

function defaultConfiguration(): Fields {
  const config = pulumi.runtime.allConfig();
  return Object.fromEntries(KEYS.map((key) => [key, config[`kubernetes:${key}`]]));
}

/** The provider's own Outputs will not do: one that was left unset is unknown in a preview. */
async function explicitConfiguration(urn: string): Promise<Fields> {
  const { state } = await registeredState(urn);
  if (!isFields(state)) throw new Error(`the configuration of the provider ${urn} could not be read`);
  return (await readProps(state)).values;
}

function destinationFor(
  configuration: Fields,
  envVarMappings: Fields | undefined,
  knowsEnvironment: boolean,
): Destination {
  if (field(configuration, "renderYamlToDirectory")) return { is: "files" };
  if (CONNECTION_KEYS.some((key) => field(configuration, key) === UNKNOWN)) return { is: "not known yet" };
  const { kubeconfig } = configuration;
  const settings = {
    ...Object.fromEntries(CONNECTION_KEYS.map((key) => [key, textAt(configuration, key) || undefined])),
    ...(isFields(kubeconfig) ? { kubeconfig: JSON.stringify(kubeconfig) } : {}),
    envVarMappings,
  };
  const isSet = (key: string, variable: string): boolean =>
    String(configuration[key] ?? process.env[variable]) === "true";
  let cluster: Promise<Cluster> | undefined;
  return {
    is: "cluster",
    connect: () => (cluster ??= connect(settings, { onPluginStderr: promptListener() })),
    mayBeUnreachable: isSet("skipUpdateUnreachable", "PULUMI_K8S_SKIP_UPDATE_UNREACHABLE"),
    namespace: textAt(configuration, "namespace") || undefined,
    mutableKinds: [
      ...(isSet("enableConfigMapMutable", "PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE") ? ["ConfigMap"] : []),
      ...(isSet("enableSecretMutable", "PULUMI_K8S_ENABLE_SECRET_MUTABLE") ? ["Secret"] : []),
    ],
    helmDriver: helmDriverOf(configuration.helmReleaseSettings, process.env),
    mayBeElsewhere: !kubeconfig && !knowsEnvironment,
  };
}

/** The value is not shown: a likely mistake is to pass the kubeconfig itself. */
export const providerResource: Check = (problems, path, value) => {
  if (value !== undefined && !pulumi.Resource.isInstance(value)) problems.add(path, "is not a Kubernetes provider.");
};
