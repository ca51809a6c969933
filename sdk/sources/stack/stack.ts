import { today } from "../../check/judge-input";
import { bareResult, reported, type Source } from "../../check/target";
import type { DriftPolicy } from "../../drift/settings";
import { readStoredRelease } from "../../helm/release";
import { Storage } from "../../helm/storage";
import { INPUT_LIMITS } from "../../input/size-limits";
import { readTextFile, readTextStream } from "../../input/text";
import type { ObjectRef } from "../../kube/object";
import { CommandError } from "../../validation/problems";
import { didYouMean } from "../../validation/spelling";
import type { SourceStreams, StackOptions } from "../options";
import { addRelease } from "../releases";
import { exportStack } from "./export";
import { connectProviders } from "./providers";
import { parseState, type StoredResource } from "./state";

/** The objects in a stack's state, each with its own provider's cluster. */
export async function loadStack(options: StackOptions, streams: SourceStreams, policy: DriftPolicy): Promise<Source> {
  const { name, text } = await readState(options, streams);
  const state = parseState(text, name);
  if (state.resources.length === 0) throw new CommandError(`${name} has no Kubernetes objects to check.`);
  if (state.unfinished)
    streams.warn("An update of the stack is running or was interrupted, so its state may be behind.");

  const resources = selected(state.resources, options);
  const providers = new Set(resources.flatMap(({ provider }) => provider ?? []));
  const overrides = { kubeconfig: options.kubeconfig, context: options.context };
  const clusters = await connectProviders([...providers], overrides);

  const source: Source = { targets: [], decided: [], secrets: state.secrets };
  const releaseOptions = { ignore: policy.ignore ?? [], today: today(), secrets: source.secrets };
  const selects = ({ namespace }: ObjectRef): boolean => !options.namespace || namespace === options.namespace;
  const patchResources = resources.flatMap((it) =>
    "declaration" in it && it.declaration.partial ? { provider: it.provider, object: it.declaration.object } : [],
  );
  const releases: Promise<void>[] = [];
  for (const resource of resources) {
    const { urn, ref, uid, provider, secrets, sourcePosition } = resource;
    const cluster = (provider && clusters.get(provider)) ?? "The state does not hold this resource's provider.";
    const provenance = { urn, sourcePosition, server: typeof cluster === "string" ? undefined : cluster.server };
    if ("status" in resource) {
      source.decided.push(reported(bareResult(ref, resource.status, resource.notice), provenance, secrets));
    } else if (typeof cluster === "string") {
      source.decided.push(reported(bareResult(ref, "error", cluster), provenance, secrets));
    } else if ("release" in resource) {
      const patches = patchResources.flatMap((it) =>
        it.provider && clusters.get(it.provider) === cluster ? it.object : [],
      );
      const read = readStoredRelease(resource.release, new Storage(cluster), { ...releaseOptions, patches });
      releases.push(read.then((release) => addRelease(source, release, cluster, { urn, sourcePosition, selects })));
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
  return source;
}

async function readState(options: StackOptions, streams: SourceStreams): Promise<{ name: string; text: string }> {
  if (options.kind === "stack") {
    return { name: `The stack ${options.stack}`, text: await exportStack(options.stack, streams.warn) };
  }
  if (options.file !== "-") return { name: options.file, text: readTextFile(options.file, INPUT_LIMITS.stateBytes) };
  const name = "standard input";
  return { name, text: await readTextStream(streams.input(), name, INPUT_LIMITS.stateBytes) };
}

function selected(resources: StoredResource[], { provider, namespace }: StackOptions): StoredResource[] {
  // A default provider's name has its version, as in default_4_25_0.
  const nameOf = (it: StoredResource) => it.provider?.name.replace(/^default_\d.*/, "default") ?? "";
  const ofProvider = resources.filter((it) => !provider || [nameOf(it), it.provider?.name].includes(provider));
  if (provider && ofProvider.length === 0) {
    const known = [...new Set(resources.map(nameOf))];
    throw new CommandError(`No object of the stack uses a provider "${provider}". ${didYouMean(provider, known)}`);
  }
  const found = ofProvider.filter(
    (it) => !namespace || it.ref.namespace === namespace || ("release" in it && it.namespaces.includes(namespace)),
  );
  if (found.length === 0) throw new CommandError(`The stack has no objects to check in namespace "${namespace}".`);
  return found;
}
