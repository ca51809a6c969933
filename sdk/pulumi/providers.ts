import * as pulumi from "@pulumi/pulumi";
import { connect, type Cluster } from "../cluster/cluster";
import { isMocked, perRun } from "../guard/run";
import { field, isFields, textAt, type Fields } from "../kube/object";
import { UNKNOWN } from "../kube/unknown";
import { readProps, urnOf } from "./props";
import { registeredState } from "./urns";

const CONNECTION_KEYS = ["kubeconfig", "context", "cluster", "namespace"] as const;
const KEYS = [...CONNECTION_KEYS, "renderYamlToDirectory", "skipUpdateUnreachable"];

/** Where a Kubernetes provider writes. */
export type Destination =
  { is: "files" } | { is: "not known yet" } | { is: "cluster"; connect(): Promise<Cluster>; mayBeUnreachable: boolean };

const destinations = perRun(() => new Map<string, Promise<Destination>>());

/** @param provider undefined for the default provider */
export async function destinationOf(provider: pulumi.ProviderResource | undefined): Promise<Destination> {
  const known = destinations();
  const urn = provider ? await urnOf(provider) : "";
  const destination =
    known.get(urn) ?? (urn ? explicitConfiguration(urn) : Promise.resolve(defaultConfiguration())).then(destinationFor);
  known.set(urn, destination);
  return destination;
}

/** A provider's cluster. Undefined under mocks, when it renders files, and in a preview that does not know it yet. */
export async function clusterOf(provider: pulumi.ProviderResource | undefined): Promise<Cluster | undefined> {
  if (isMocked()) return undefined;
  const destination = await destinationOf(provider);
  return destination.is === "cluster" ? destination.connect() : undefined;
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

function destinationFor(configuration: Fields): Destination {
  if (field(configuration, "renderYamlToDirectory")) return { is: "files" };
  if (CONNECTION_KEYS.some((key) => field(configuration, key) === UNKNOWN)) return { is: "not known yet" };
  const { kubeconfig } = configuration;
  const settings = {
    ...Object.fromEntries(CONNECTION_KEYS.map((key) => [key, textAt(configuration, key) || undefined])),
    ...(isFields(kubeconfig) ? { kubeconfig: JSON.stringify(kubeconfig) } : {}),
  };
  let cluster: Promise<Cluster> | undefined;
  return {
    is: "cluster",
    connect: () => (cluster ??= connect(settings)),
    mayBeUnreachable:
      String(configuration.skipUpdateUnreachable ?? process.env.PULUMI_K8S_SKIP_UPDATE_UNREACHABLE) === "true",
  };
}
