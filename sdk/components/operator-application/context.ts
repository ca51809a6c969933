import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import type { ObjectRef } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { urnOf } from "../../pulumi/urns";
import type { PollOptions } from "../common/polling";
import type { OperatorApplicationArgs, OperatorManifest } from "./args";

/** What every part of one component needs to know. */
export interface OperatorContext {
  component: pulumi.ComponentResource;
  /** The component's name. */
  name: string;
  /** How errors name the component. */
  subject: string;
  args: OperatorApplicationArgs;
  /** Undefined under mocks, when rendering YAML, and in a preview that does not know the cluster yet. */
  cluster(): Promise<Cluster | undefined>;
}

const DEFAULT_TIMEOUT_SECONDS = 300;

export async function pollOptionsOf({ args, component }: OperatorContext): Promise<PollOptions> {
  const { known } = await resolveOutputs(args.crdTimeoutSeconds);
  return {
    timeoutSeconds: typeof known === "number" ? known : DEFAULT_TIMEOUT_SECONDS,
    report: (message) => void pulumi.log.info(message, component, undefined, true),
  };
}

/** Hook names are shared by the whole stack, and a component's name alone is not unique there. */
export async function hookIdOf({ component }: OperatorContext): Promise<string> {
  return (await urnOf(component)).split("::").slice(2).join("::");
}

/** Undefined in a preview that does not know it yet. */
export async function knownRef(
  { apiVersion, kind, metadata }: OperatorManifest,
  defaultNamespace: unknown,
): Promise<ObjectRef | undefined> {
  const { known } = await resolveOutputs([metadata.name, metadata.namespace ?? defaultNamespace]);
  const [name, namespace] = known as unknown[];
  return typeof name === "string" && typeof namespace === "string" ? { apiVersion, kind, name, namespace } : undefined;
}
