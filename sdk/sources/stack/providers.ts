import { ClusterError, type Cluster, type ClusterSettings } from "../../cluster/cluster";
import { contextNames, selectTarget } from "../../cluster/kubeconfig";
import type { Connections } from "../connections";
import type { SourceOptions } from "../options";
import { wordsFor } from "../words";
import type { StoredProvider } from "./state";

/** What `--kubeconfig` and `--context` say, and where relative paths start. */
export type Overrides = Pick<SourceOptions, "kubeconfig" | "context" | "directory" | "isLibrary">;

/** Each provider's cluster, or else why it has none. */
export function connectProviders(
  providers: StoredProvider[],
  overrides: Overrides,
  connections: Connections,
): Map<StoredProvider, Cluster | string> {
  const settingsOf = ({ settings }: StoredProvider) => ({ ...settings, directory: overrides.directory });
  const ownServers = new Map(providers.map((it) => [it, it.sealed.length > 0 ? undefined : serverOf(settingsOf(it))]));
  const servers = new Set([...ownServers.values()].filter((server) => server !== undefined));

  const words = wordsFor(overrides);
  const connectOne = (provider: StoredProvider): Cluster | string => {
    const subject = `Provider "${provider.name}"`;
    const needed = provider.sealed.filter((key) =>
      key === "kubeconfig" ? !overrides.kubeconfig : key !== "namespace" && !overrides.context,
    );
    if (needed.length > 0) {
      return `${subject} has a ${needed.join(" and ")} that could not be decrypted. Give ${words.cluster}.`;
    }
    const ownServer = ownServers.get(provider);
    const settings = overridden(settingsOf(provider), overrides, ownServer);
    // One flag must not send two clusters' objects to the same server, where half of them would look missing.
    if (servers.size > 1 && ownServer !== undefined && (serverOf(settings) ?? ownServer) !== ownServer) {
      return `${subject} is for another cluster than the ${words.all} select. Check one at a time, with ${words.provider}.`;
    }
    try {
      return connections.connect(settings).cluster;
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return `${subject}: ${error.message} ${words.overrides} override the provider's own.`;
    }
  };

  return new Map(providers.map((it) => [it, connectOne(it)]));
}

/** A kubeconfig for CI seldom names its contexts as the deployer's does, so they are matched by server first. */
function overridden(own: ClusterSettings, { kubeconfig, context }: Overrides, ownServer?: string): ClusterSettings {
  const { directory } = own;
  if (context !== undefined)
    return { kubeconfig: kubeconfig ?? own.kubeconfig, context, envVarMappings: own.envVarMappings, directory };
  if (kubeconfig === undefined) return own;
  const preferred = [
    { ...own, kubeconfig },
    { kubeconfig, directory },
  ];
  const names = ifUsable(() => contextNames(kubeconfig, process.env, directory)) ?? [];
  const others = names.map((name) => ({ kubeconfig, context: name, directory }));
  const sameServer = [...preferred, ...others].find(
    (settings) => ownServer !== undefined && serverOf(settings) === ownServer,
  );
  return sameServer ?? preferred.find((settings) => serverOf(settings) !== undefined) ?? { kubeconfig, directory };
}

function serverOf(settings: ClusterSettings): string | undefined {
  return ifUsable(() => selectTarget(settings).server.href);
}

/** Undefined for a kubeconfig that cannot be used. `connect` reports why. */
function ifUsable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof ClusterError) return undefined;
    throw error;
  }
}
