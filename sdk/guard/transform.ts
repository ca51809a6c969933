import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { isFields, withValueAt, type KubeObject } from "../kube/object";
import { UNKNOWN, unknownLocations } from "../kube/unknown";
import { readProps, urnOf, writeProps } from "../pulumi/props";
import { clusterOf } from "../pulumi/providers";
import { narrowSecrets, rememberProps } from "../pulumi/secret-inputs";
import { childUrn } from "../pulumi/urns";
import { noteComponentSecrets, secretsFromComponent } from "./component-secrets";
import { inspect } from "./inspect";
import { sayOnce } from "./log";
import { applyPlan } from "./plan/registration";
import type { ChildGuarding, GuardedResource } from "./resource";
import { currentMode, isMocked, perRun } from "./run";

export type { GuardedResource } from "./resource";

/** Sees each Kubernetes object before the guard does. It may add annotations, or throw to refuse the object. */
export type Stage = (resource: GuardedResource) => Promise<{ annotations?: Record<string, string> } | undefined>;

// One transform runs the stages and then the guard, so their order does not depend on the order of the calls.
const pipeline = perRun(() => ({
  stages: [] as Stage[],
  coversStack: false,
  guardsStack: false,
  /** Components' children that have left their guarding to the stack's transform, which runs after theirs. */
  children: new Map<string, ChildGuarding>(),
}));

export function addStage(stage: Stage): void {
  pipeline().stages.push(stage);
  coverStack();
}

export function guardStack(): void {
  pipeline().guardsStack = true;
  coverStack();
}

/** The options that guard a component's child. */
export function guardChild(guarding: ChildGuarding = {}): pulumi.CustomResourceOptions {
  if (isMocked()) return {};
  requireHooks();
  const state = pipeline();
  const transform: pulumi.ResourceTransform = async (args) => {
    if (!state.coversStack) return run(args, () => guarding);
    state.children.set(await urnFor(args), guarding);
    return undefined;
  };
  return { transformations: [rememberProps], transforms: [AsyncResource.bind(transform)] };
}

function coverStack(): void {
  const state = pipeline();
  if (state.coversStack || isMocked()) return;
  requireHooks();
  state.coversStack = true;
  const transform: pulumi.ResourceTransform = (args) =>
    run(args, (urn) => state.children.get(urn) ?? (state.guardsStack ? {} : undefined));
  pulumi.runtime.registerStackTransformation(rememberProps);
  pulumi.runtime.registerResourceTransform(AsyncResource.bind(transform));
}

function requireHooks(): void {
  if (Object.hasOwn(pulumi, "Stash")) return;
  throw new pulumi.RunError("Plumbline needs @pulumi/pulumi 3.208 or later. Run: npm install @pulumi/pulumi@latest");
}

async function urnFor({ type, name, opts }: pulumi.ResourceTransformArgs): Promise<string> {
  return childUrn(opts.parent && (await urnOf(opts.parent)), type, name);
}

async function run(
  args: pulumi.ResourceTransformArgs,
  guardingOf: (urn: string) => ChildGuarding | undefined,
): Promise<pulumi.ResourceTransformResult | undefined> {
  const { type, name, opts } = args;
  if (!type.startsWith("kubernetes:")) return undefined;
  const urn = await urnFor(args);
  const parent = opts.parent && (await urnOf(opts.parent));
  if (!args.custom) {
    await noteComponentSecrets(urn, parent, args);
    return undefined;
  }
  const guarding = guardingOf(urn);
  const { stages } = pipeline();
  if (type === "kubernetes:helm.sh/v3:Release") {
    if (stages.length > 0) {
      sayOnce(
        "warn",
        `Helm Release ${name} is not checked by the scheduling policy: Pulumi does not see its objects. Use a helm.v4.Chart.`,
      );
    }
    if (guarding && currentMode() !== "off") {
      sayOnce(
        "info",
        `Helm Release ${name} is not checked for drift: Pulumi does not see its objects. A helm.v4.Chart is checked.`,
      );
    }
    return undefined;
  }
  if (!guarding && stages.length === 0) return undefined;

  const props = await readProps(args.props);
  const marked = await narrowSecrets(urn, props);
  let resource = resourceOf(args, urn, props.values, marked);
  resource.secrets = [...marked, ...secretsFromComponent(parent, resource.object)];
  for (const stage of stages) {
    const { annotations = {} } = (await stage(resource)) ?? {};
    if (resource.object.metadata.annotations === (UNKNOWN as unknown)) continue;
    const merge = (object: KubeObject, [key, value]: [string, string]): KubeObject =>
      withValueAt(object, ["metadata", "annotations", key], value);
    resource = { ...resource, object: Object.entries(annotations).reduce(merge, resource.object) };
  }
  const result = applyPlan({ ...resource, secrets: marked }, guarding && (await inspect(resource, guarding)));
  const values = props.values.metadata === UNKNOWN ? { ...result.object, metadata: UNKNOWN } : result.object;
  return {
    props: writeProps({ ...props, values, secrets: result.secrets }),
    opts: withoutImplicitFalse({ ...opts, ...result.opts }),
  };
}

function resourceOf(
  { type, name, opts }: pulumi.ResourceTransformArgs,
  urn: string,
  values: Record<string, unknown>,
  secrets: GuardedResource["secrets"],
): GuardedResource {
  const [, groupVersion = "", typeName = ""] = type.split(":");
  const kind = typeof values.kind === "string" ? values.kind : typeName.replace(/Patch$/, "");
  const apiVersion = typeof values.apiVersion === "string" ? values.apiVersion : groupVersion.replace(/^core\//, "");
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
    hasUnknowns: unknownLocations(object).length > 0,
    partial: typeName === `${kind}Patch`,
    cluster: () => clusterOf(opts.provider),
  };
}

/** The SDK reports an unset option as false, and an explicit false would override the provider's wish to delete first. */
function withoutImplicitFalse(opts: pulumi.CustomResourceOptions): pulumi.CustomResourceOptions {
  return { ...opts, deleteBeforeReplace: opts.deleteBeforeReplace || undefined };
}
