import { today } from "../../check/judge-input";
import { bareResult, reported } from "../../check/target";
import type { Cluster } from "../../cluster/cluster";
import { readStoredRelease } from "../../helm/release";
import { Storage } from "../../helm/storage";
import type { ObjectRef } from "../../kube/object";
import { didYouMean } from "../../validation/spelling";
import { refuseEmpty, type Loading } from "../loading";
import type { SourceOptions } from "../options";
import { addRelease } from "../releases";
import { connectProviders } from "./providers";
import { readStacks, type ReadStack } from "./read";
import type { StoredProvider, StoredResource } from "./state";

/** The objects in the stacks' states, each with its own provider's cluster. */
export async function loadStacks(loading: Loading): Promise<void> {
  const { options, streams, source, isMixed } = loading;
  const stacks = (await readStacks(options, streams)).map((stack) => ({
    ...stack,
    ...select(stack, options, isMixed),
  }));
  const empty = stacks.filter(({ resources }) => resources.length === 0);
  const isAllEmpty = empty.length === stacks.length && options.paths.length + options.releases.length === 0;
  const reasons = empty.flatMap(({ whyNone }) => whyNone ?? []);
  if (isAllEmpty) refuseEmpty(streams, reasons);
  else for (const { whyNone, isNamed } of empty) if (isNamed) streams.warn(whyNone ?? "");

  for (const { subject, state, resources } of stacks) {
    source.secrets.addAll(state.secrets);
    for (const urn of state.operations) source.underway.set(urn, undefined);
    const selected = new Set(resources);
    for (const { ref, uid, secrets } of state.resources.filter((it) => !selected.has(it)))
      source.uncompared.push({ ref, uid, secrets });
    if (state.unfinished && resources.length > 0)
      streams.warn(
        `${isMixed ? `${subject}: ` : ""}An update of the stack is running or was interrupted, so its state may be behind.`,
      );
  }
  const providers = new Set(stacks.flatMap(({ resources }) => resources.flatMap(({ provider }) => provider ?? [])));
  const clusters = connectProviders([...providers], options, loading.connections);
  await Promise.all(stacks.map((stack) => addStack(loading, stack, clusters)));
}

async function addStack(
  loading: Loading,
  { label, resources }: ReadStack & { resources: StoredResource[] },
  clusters: Map<StoredProvider, Cluster | string>,
): Promise<void> {
  const { options, source, policy, isMixed } = loading;
  const releaseOptions = { ignore: policy.ignore ?? [], today: today(), secrets: source.secrets };
  const selects = ({ namespace }: ObjectRef): boolean => !options.namespace || namespace === options.namespace;
  const patchResources = resources.flatMap((it) =>
    "declaration" in it && it.declaration.partial ? { provider: it.provider, object: it.declaration.object } : [],
  );
  const releases: Promise<void>[] = [];
  for (const resource of resources) {
    const { urn, ref, uid, provider, secrets, sourcePosition } = resource;
    const connection = (provider && clusters.get(provider)) ?? "The state does not hold this resource's provider.";
    const cluster = typeof connection === "string" ? undefined : connection;
    const provenance = { source: isMixed ? label : undefined, urn, sourcePosition, server: cluster?.server };
    if ("status" in resource || cluster === undefined) {
      const result =
        "status" in resource
          ? bareResult(ref, resource.status, resource.notice)
          : bareResult(ref, "error", String(connection));
      source.decided.push(reported(result, provenance, secrets));
      source.uncompared.push({ ref, uid, secrets, cluster });
    } else if ("release" in resource) {
      const patches = patchResources.flatMap((it) =>
        it.provider && clusters.get(it.provider) === cluster ? it.object : [],
      );
      const read = readStoredRelease(resource.release, new Storage(cluster), { ...releaseOptions, patches });
      releases.push(read.then((release) => addRelease(loading, release, cluster, provenance, selects)));
    } else {
      const { deployed, ...declared } = resource.declaration;
      source.targets.push({
        declaration: { ...declared, origin: { kind: "stack", ...deployed } },
        cluster,
        provenance,
        uid,
      });
    }
  }
  await Promise.all(releases);
}

/** The resources that the flags leave, or why there are none. */
function select(
  { subject, state }: ReadStack,
  { provider, namespace }: SourceOptions,
  isMixed: boolean,
): { resources: StoredResource[]; whyNone?: string } {
  const none = (whyNone: string) => ({ resources: [], whyNone: isMixed ? `${subject}: ${whyNone}` : whyNone });
  if (state.resources.length === 0) return { resources: [], whyNone: `${subject} has no Kubernetes objects to check.` };
  // A default provider's name has its version, as in default_4_25_0.
  const nameOf = (it: StoredResource) => it.provider?.name.replace(/^default_\d.*/, "default") ?? "";
  const ofProvider = state.resources.filter((it) => !provider || [nameOf(it), it.provider?.name].includes(provider));
  if (provider && ofProvider.length === 0) {
    const known = [...new Set(state.resources.map(nameOf))];
    return none(`No object of the stack uses a provider "${provider}". ${didYouMean(provider, known)}`);
  }
  const resources = ofProvider.filter(
    (it) => !namespace || it.ref.namespace === namespace || ("release" in it && it.namespaces.includes(namespace)),
  );
  return resources.length > 0
    ? { resources }
    : none(`${isMixed ? "It" : "The stack"} has no objects to check in namespace "${namespace}".`);
}
