import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../kube/pulumi-provider";
import type { EffectiveResources } from "../../limits/effective";
import { failingFast } from "../../pulumi/failing-fast";
import { asSecretAs } from "../../pulumi/inputs";
import { checkArguments } from "../common/arguments";
import { childOptions } from "../common/children";
import { limitRangeResources } from "../common/limit-ranges";
import { earlierRanges } from "../common/earlier-ranges";
import { divideOptions, type DividedOptions } from "../pod/forwarded-options";
import { effectiveOutput } from "../pod/outputs";
import { checkAdmission } from "./admission";
import type { WorkloadArgs, WorkloadOptions } from "./args";
import { KINDS, type Kind } from "./kinds";
import { renderWorkload, type AnyArgs } from "./render";
import { workloadCheck } from "./validate";

/** What the five kinds share: all but the names of their outputs. */
export abstract class Workload<Child extends Pick<k8s.apps.v1.Deployment, "metadata">>
  extends pulumi.ComponentResource
{
  /** The workload's name in the cluster. */
  readonly name: pulumi.Output<string>;
  /** The namespace that the workload is in. */
  readonly namespace: pulumi.Output<string>;
  /** The requests and limits that each container of a new Pod gets, their sources, and the QoS class. Known in a preview. */
  readonly effectiveResources: pulumi.Output<EffectiveResources>;
  protected readonly child: Child;
  /** Unlike the child's, it is there before the Pods are ready, which may need a Service that has it. */
  protected readonly declaredSelector: unknown;

  protected constructor(
    kind: keyof typeof KINDS,
    Resource: new (name: string, args: never, opts: pulumi.CustomResourceOptions) => Child,
    name: string,
    given: WorkloadArgs,
    opts: WorkloadOptions = {},
  ) {
    const options = splitOptions(kind, opts);
    super(`plumbline:index:${kind}`, name, {}, options.component);

    const subject = `${kind} ${JSON.stringify(name)}`;
    const args: AnyArgs = checkArguments(subject, { ...given, name: given?.name ?? name }, workloadCheck(kind));
    const rendered = renderWorkload(kind, args);
    const { provider } = options.child;
    const candidate = { component: this, subject, kind, args, rendered, provider, earlier: earlierRanges(this) };
    const admission = failingFast(() => checkAdmission(candidate));

    const own = { dependsOn: admission.then(() => limitRangeResources(args.limitRanges)) };
    const guarding = { refusal: async () => (await admission).refusal, keepsName: true };
    const { metadata, spec } = rendered;
    this.child = new Resource(
      name,
      { metadata, spec } as never,
      childOptions(this, pulumi.mergeOptions(options.child, own), guarding),
    );
    this.declaredSelector = spec.selector;

    this.name = asSecretAs(args.name, this.child.metadata.name);
    this.namespace = asSecretAs(args.namespace, this.child.metadata.namespace);
    this.effectiveResources = effectiveOutput(admission);
    this.registerOutputs({ name: this.name, namespace: this.namespace, effectiveResources: this.effectiveResources });
  }
}

function splitOptions(kind: Kind, opts: WorkloadOptions): DividedOptions {
  const { apiVersion, immutable } = KINDS[kind];
  const type = typeToken({ apiVersion, kind });
  const { component, child } = divideOptions(opts, type, { replaceOnChanges: immutable?.map((key) => `spec.${key}`) });
  // The name is explicit, and the provider asks to delete first only for the replacements that it finds itself.
  const replaces = Boolean(child.replaceOnChanges?.length) || child.replacementTrigger !== undefined;
  return { component, child: replaces ? { ...child, deleteBeforeReplace: child.deleteBeforeReplace ?? true } : child };
}
