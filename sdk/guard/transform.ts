import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { omittedForChart } from "../drift/stored/chart-secrets";
import { isFields, valueAt, withValueAt, type KubeObject } from "../kube/object";
import { startsWith } from "../kube/path";
import { HELM_RELEASE_TYPE, isKubernetesType, kindOfResource } from "../kube/pulumi-provider";
import { hasUnknowns, UNKNOWN } from "../kube/unknown";
import { savesPlan } from "../pulumi/host";
import { registerLastTransform } from "../pulumi/last-transform";
import { readProps, writeProps } from "../pulumi/props";
import { clusterOf, currentRun, isMocked } from "../pulumi/run";
import { keepingOptions } from "../pulumi/transforms";
import { childUrn, urnOf } from "../pulumi/urns";
import { shareMarked } from "../secrets/collect";
import { renderedSecrets, type ComponentSecrets } from "../secrets/rendered";
import { creationStop } from "./hooks/stop";
import { inspect } from "./inspect";
import { sayOnce } from "./log";
import { applyPlan } from "./plan/registration";
import { inspectRelease } from "./release/inspect";
import { Stashes } from "./release/stash";
import type { ChildGuarding, Guarded, GuardedResource, Stage } from "./resource";
import { guardRun } from "./run";

// One transform runs the stages and then the guard, so their order does not depend on the order of the calls.

export function addStage(stage: Stage): void {
  guardRun().stages.push(stage);
  coverStack();
}

export function guardStack(): void {
  guardRun().guardsStack = true;
  coverStack();
  // Every resource waits for it, so it starts while the program is still loading.
  if (!isMocked()) void guardRun().state();
}

/** The options that guard a component's child. */
export function guardChild(guarding: ChildGuarding = {}): pulumi.CustomResourceOptions {
  if (isMocked()) return {};
  requireHooks();
  const state = guardRun();
  const transform: pulumi.ResourceTransform = async (args) => {
    if (!state.coversStack) return transformResource(args, () => guarding);
    state.children.set(await urnFor(args), guarding);
    return undefined;
  };
  return { transformations: transformations(), transforms: [keepingOptions(transform)] };
}

function coverStack(): void {
  const state = guardRun();
  if (state.coversStack || isMocked()) return;
  requireHooks();
  state.coversStack = true;
  const transform: pulumi.ResourceTransform = (args) =>
    transformResource(args, (urn) => state.children.get(urn) ?? (state.guardsStack ? {} : undefined));
  for (const each of transformations()) pulumi.runtime.registerStackTransformation(each);
  registerLastTransform(keepingOptions(transform));
}

/** They change nothing, and note what only the older, synchronous kind of transformation sees. */
function transformations(): pulumi.ResourceTransformation[] {
  const { secretInputs, aliases, providers } = currentRun();
  return [secretInputs.remember, aliases.remember, providers.remember, currentRun().part(Stashes).remember];
}

function requireHooks(): void {
  if (Object.hasOwn(pulumi, "Stash")) return;
  throw new pulumi.RunError("Plumbline needs @pulumi/pulumi 3.208 or later. Run: npm install @pulumi/pulumi@latest");
}

async function urnFor({ type, name, opts }: pulumi.ResourceTransformArgs): Promise<string> {
  return childUrn(opts.parent && (await urnOf(opts.parent)), type, name);
}

async function transformResource(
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
  for (const stage of stages) {
    const { annotations = {} } = (await stage(resource)) ?? {};
    if (resource.object.metadata.annotations === (UNKNOWN as unknown)) continue;
    const merge = (object: KubeObject, [key, value]: [string, string]): KubeObject =>
      withValueAt(object, ["metadata", "annotations", key], value);
    resource = { ...resource, object: Object.entries(annotations).reduce(merge, resource.object) };
  }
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

/** An object without the `metadata` that `resourceOf` filled in. */
function asGiven(object: KubeObject, given: Record<string, unknown>): Record<string, unknown> {
  const isFilledIn = given.metadata === UNKNOWN || (given.metadata == null && isDeepStrictEqual(object.metadata, {}));
  return isFilledIn ? withValueAt(object, ["metadata"], given.metadata) : object;
}

/** A chart or a YAML component. */
async function noteComponent(
  urn: string,
  parent: string | undefined,
  args: pulumi.ResourceTransformArgs,
): Promise<void> {
  const run = currentRun();
  const inputs = await readProps(args.props);
  const secrets = await run.secretInputs.narrow(urn, inputs);
  run.secretInputs.noteComponent(urn, parent, inputs.values, secrets);
  for (const location of secrets) shareMarked(run.secrets, inputs.values, location);
  if (secrets.some((location) => typeof valueAt(inputs.values, location) === "object")) {
    sayOnce(
      "info",
      `${args.name} has an input that is secret as a whole, so findings and policies see none of its values. ` +
        "Mark only the values that are secret, and call guard() and enforceSchedulingPolicy() first.",
    );
  }
}

function withComponentSecrets(resource: GuardedResource, component: ComponentSecrets | undefined): GuardedResource {
  if (component === undefined) return resource;
  const { object, secrets: marked } = resource;
  const rendered = renderedSecrets(object, component);
  const omitted = component.everything ? rendered : omittedForChart(object, component.values);
  const notInFingerprint = [...marked, ...omitted];
  const others = rendered.filter((at) => !notInFingerprint.some((secret) => startsWith(at, secret)));
  return { ...resource, secrets: [...notInFingerprint, ...others], rendering: { marked, notInFingerprint } };
}

function resourceOf(
  { type, name, opts }: pulumi.ResourceTransformArgs,
  urn: string,
  values: Record<string, unknown>,
  secrets: GuardedResource["secrets"],
): GuardedResource {
  const { apiVersion, kind, partial } = kindOfResource(type, values);
  const unknownMetadata = { name: UNKNOWN, namespace: UNKNOWN, labels: UNKNOWN, annotations: UNKNOWN };
  const metadata: unknown = values.metadata === UNKNOWN ? unknownMetadata : values.metadata;
  const object = { ...values, apiVersion, kind, metadata: isFields(metadata) ? metadata : {} };
  return {
    type,
    name,
    urn,
    opts,
    object,
    secrets,
    hasUnknowns: hasUnknowns(object),
    partial,
    cluster: () => clusterOf(opts.provider),
  };
}

/** The SDK reports an unset option as false, and an explicit false would override the provider's wish to delete first. */
function withoutImplicitFalse(opts: pulumi.CustomResourceOptions): pulumi.CustomResourceOptions {
  return { ...opts, deleteBeforeReplace: opts.deleteBeforeReplace || undefined };
}
