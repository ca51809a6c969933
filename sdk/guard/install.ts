import * as pulumi from "@pulumi/pulumi";
import { registerLastTransform } from "../pulumi/last-transform";
import { currentRun, isMocked } from "../pulumi/run";
import { keepingOptions } from "../pulumi/transforms";
import { childUrn, urnOf } from "../pulumi/urns";
import { Stashes } from "./release/stash";
import type { ChildGuarding, Stage } from "./resource";
import { guardRun } from "./run";
import { transformResource } from "./transform";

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
