import * as pulumi from "@pulumi/pulumi";
import { withValueAt, type KubeObject } from "../kube/object";
import { HELM_RELEASE_TYPE, isKubernetesType } from "../kube/pulumi-provider";
import { UNKNOWN } from "../kube/unknown";
import { savesPlan } from "../pulumi/host";
import { readProps, writeProps } from "../pulumi/props";
import { currentRun } from "../pulumi/run";
import { childUrn, urnOf } from "../pulumi/urns";
import { creationStop } from "./hooks/stop";
import { inspect } from "./inspect";
import { sayOnce } from "./log";
import { applyPlan } from "./plan/registration";
import { noteComponent, resourceOf, withComponentSecrets, asGiven } from "./read-registration";
import { inspectRelease } from "./release/inspect";
import type { ChildGuarding, Guarded, GuardedResource } from "./resource";
import { guardRun } from "./run";

/** Runs the stages and the guard on one registration, and gives what the engine is to see instead. */
export async function transformResource(
  args: pulumi.ResourceTransformArgs,
  guardingOf: (urn: string) => ChildGuarding | undefined,
): Promise<pulumi.ResourceTransformResult | undefined> {
  const { type, name, opts } = args;
  const parent = opts.parent && (await urnOf(opts.parent));
  const urn = childUrn(parent, type, name);
  await currentRun().aliases.add(urn, parent, args);
  if (!isKubernetesType(type, args.props)) return undefined;
  if (!args.custom) {
    await noteComponent(urn, parent, args);
    return undefined;
  }
  const guarding = guardingOf(urn);
  const { stages, stackSecrets } = guardRun();
  const { secretInputs } = currentRun();
  if (type === HELM_RELEASE_TYPE) {
    if (stages.length > 0) {
      sayOnce(
        "warn",
        `Helm Release ${name} is not checked by the scheduling policy: Pulumi does not see its objects. Use a helm.v4.Chart.`,
      );
    }
    return guarding && inspectRelease(args, urn);
  }
  if (!guarding && stages.length === 0) return undefined;

  const props = await readProps(args.props);
  const marked = await secretInputs.narrow(urn, props);
  let resource = resourceOf(args, urn, props.values, marked);
  const given = resource.object;
  stackSecrets.addRegistered(resource);
  resource = withComponentSecrets(resource, secretInputs.ofComponent(parent));
  for (const stage of stages) resource = withAnnotations(resource, (await stage(resource))?.annotations);

  const guarded = guarding && (await inspect(resource, guarding));
  if (guarded?.plan.step === "replace") guardRun().replaces = true;
  if (!guarded && resource.object === given) return undefined;
  const registration = { object: resource.object, secrets: marked, opts };
  const isPreview = pulumi.runtime.isDryRun();
  const result = guarded ? applyPlan(registration, guarded.plan, { ...guarded, isPreview }) : registration;
  return {
    props: writeProps({ ...props, values: asGiven(result.object, props.values), secrets: result.secrets }),
    opts: withoutImplicitFalse({ ...opts, ...result.opts, hooks: guarded ? withHooks(resource, guarded) : opts.hooks }),
  };
}

function withAnnotations(resource: GuardedResource, annotations: Record<string, string> = {}): GuardedResource {
  if (resource.object.metadata.annotations === (UNKNOWN as unknown)) return resource;
  const object = Object.entries(annotations).reduce<KubeObject>(
    (rest, [key, value]) => withValueAt(rest, ["metadata", "annotations", key], value),
    resource.object,
  );
  return { ...resource, object };
}

/** The update hook is there even with no handler: the engine writes the whole state for each resource whose hooks change. */
function withHooks(
  { urn, opts }: GuardedResource,
  { plan, handlers = {}, creationRefusal }: Guarded,
): pulumi.ResourceHookBinding | undefined {
  const stop = creationRefusal && creationStop(urn, creationRefusal);
  const hooks = stop ? { ...opts.hooks, beforeCreate: [...(opts.hooks?.beforeCreate ?? []), stop] } : opts.hooks;
  // In a preview only a stop has work to do, and the engine would send a hook the object five times over.
  if (pulumi.runtime.isDryRun() && plan.step !== "stop" && !savesPlan()) return hooks;
  const listOf = (kind: keyof typeof handlers) => [
    ...(hooks?.[kind] ?? []),
    currentRun().hooks.add(kind, urn, handlers[kind]),
  ];
  return {
    ...hooks,
    beforeUpdate: listOf("beforeUpdate"),
    ...(handlers.beforeCreate && { beforeCreate: listOf("beforeCreate") }),
  };
}

/** The SDK reports an unset option as false, and an explicit false would override the provider's wish to delete first. */
function withoutImplicitFalse(opts: pulumi.CustomResourceOptions): pulumi.CustomResourceOptions {
  return { ...opts, deleteBeforeReplace: opts.deleteBeforeReplace || undefined };
}
