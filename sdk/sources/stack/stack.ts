import { bareResult, reported, type Source } from "../../check/target";
import { CommandError } from "../../cli/exit";
import type { Arguments } from "../../cli/flags";
import type { Terminal } from "../../cli/terminal";
import type { SourceFlag } from "../../cli/usage";
import { INPUT_LIMITS } from "../../input/limits";
import { readTextFile, readTextStream } from "../../input/text";
import { escapeLines } from "../../report/escape";
import { didYouMean } from "../../validation/spelling";
import { exportStack } from "./export";
import { connectProviders } from "./providers";
import { parseState, type StoredResource } from "./state";

/** The objects in a stack's state, each with its own provider's cluster. */
export async function loadStack(args: Arguments<SourceFlag>, terminal: Terminal): Promise<Source> {
  const warn = (message: string) => terminal.tell(`warning: ${escapeLines(message)}\n`);
  const [file, stack = ""] = [args.get("state"), args.get("stack")];
  const name = file === "-" ? "standard input" : (file ?? `The stack ${stack}`);
  const text = await (file === undefined
    ? exportStack(stack, warn)
    : file === "-"
      ? readTextStream(terminal.input(), name, INPUT_LIMITS.stateBytes)
      : readTextFile(file, INPUT_LIMITS.stateBytes));
  const state = parseState(text, name);
  if (state.resources.length === 0) throw new CommandError(`${name} has no Kubernetes objects to check.`);
  if (state.unfinished) warn("An update of the stack is running or was interrupted, so its state may be behind.");

  const resources = selected(state.resources, args);
  const providers = new Set(resources.flatMap(({ provider }) => provider ?? []));
  const overrides = { kubeconfig: args.get("kubeconfig"), context: args.get("context") };
  const clusters = await connectProviders([...providers], overrides);

  const source: Source = { targets: [], decided: [], fromStack: true };
  for (const resource of resources) {
    const { urn, ref, uid, provider, secretParts } = resource;
    const cluster = (provider && clusters.get(provider)) ?? "The state does not hold this resource's provider.";
    const origin = { urn, server: typeof cluster === "string" ? undefined : cluster.server };
    if ("status" in resource) {
      source.decided.push(reported(bareResult(ref, resource.status, resource.notice), { origin, secretParts }));
    } else if (typeof cluster === "string") {
      source.decided.push(reported(bareResult(ref, "error", cluster), { origin, secretParts }));
    } else {
      source.targets.push({ declaration: resource.declaration, cluster, origin, uid, secretParts });
    }
  }
  return source;
}

function selected(resources: StoredResource[], args: Arguments<SourceFlag>): StoredResource[] {
  const [provider, namespace] = [args.get("provider"), args.get("namespace")];
  // A default provider's name has its version, as in default_4_25_0.
  const nameOf = (it: StoredResource) => it.provider?.name.replace(/^default_\d.*/, "default") ?? "";
  const ofProvider = resources.filter((it) => !provider || [nameOf(it), it.provider?.name].includes(provider));
  if (provider && ofProvider.length === 0) {
    const known = [...new Set(resources.map(nameOf))];
    throw new CommandError(`No object of the stack uses a provider "${provider}". ${didYouMean(provider, known)}`);
  }
  const found = ofProvider.filter(({ ref }) => !namespace || ref.namespace === namespace);
  if (found.length === 0) throw new CommandError(`The stack has no objects to check in namespace "${namespace}".`);
  return found;
}
