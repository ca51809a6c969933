import type { Source } from "../check/target";
import type { DriftPolicy } from "../drift/settings";
import { SecretSet } from "../secrets/secret-set";
import { failWithAll } from "../validation/problems";
import { Connections } from "./connections";
import type { Loading } from "./loading";
import type { SourceOptions, SourceStreams } from "./options";

/* eslint-disable @typescript-eslint/no-require-imports -- A command loads only the sources that it reads. */
const manifests = () => require("./manifests") as typeof import("./manifests");
const releases = () => require("./releases") as typeof import("./releases");
const stack = () => require("./stack/stack") as typeof import("./stack/stack");
/* eslint-enable @typescript-eslint/no-require-imports */

/** The clients and the secrets of a new run. */
function keptFor({ signal, onPluginStderr }: SourceStreams): { connections: Connections; secrets: SecretSet } {
  return { connections: new Connections(signal, onPluginStderr), secrets: new SecretSet() };
}

/**
 * Reads the declared objects of all sources, and connects each to its cluster.
 * @param kept what a run that reads its sources more than once keeps from one time to the next
 */
export async function loadSource(
  options: SourceOptions,
  streams: SourceStreams,
  policy: DriftPolicy,
  kept = keptFor(streams),
): Promise<Source> {
  const { connections, secrets } = kept;
  const source: Source = { targets: [], decided: [], uncompared: [], secrets, underway: new Map() };
  const loading: Loading = {
    options,
    streams,
    policy,
    connections,
    source,
    releases: new Set(),
    isMixed: isMixed(options),
  };
  const failures: unknown[] = [];
  const failed = (error: unknown): void => void failures.push(error);
  // Releases come last: a stack knows more of its own, and theirs are masked with the secrets that are known by then.
  if (options.paths.length > 0) await manifests().loadManifests(loading).catch(failed);
  if (options.stacks.length + options.states.length > 0) await stack().loadStacks(loading).catch(failed);
  if (options.releases.length > 0) await releases().loadReleases(loading).catch(failed);
  failWithAll(failures);
  return source;
}

/** An object's file or release names its source already, so several of only those are not a mixture. */
function isMixed({ stacks, states, releases, paths }: SourceOptions): boolean {
  const count = stacks.length + states.length + Math.min(releases.length, 1) + Math.min(paths.length, 1);
  return count > 1 || stacks.some((name) => name.includes("*"));
}
