import { AsyncResource } from "node:async_hooks";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../cluster/errors";
import { remembered } from "../../kube/lookup";
import { textAt, type ObjectRef } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { boundHook, hasErrorHooks } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, isMocked, warnOn } from "../../pulumi/run";
import { childUrn, urnOf } from "../../pulumi/urns";
import { childOptions } from "../common/children";
import type { OperatorContext } from "./context";
import { APPLICATION } from "./kinds";
import { RECOVERIES, renderAssembled } from "./render-application";
import { storedChildren } from "./stored-children";

// The Application's `assemblyPhase`. A failed run ends before any step that could declare it, so hooks write it.

export const PHASE = "spec.assemblyPhase";

export function applicationName({ args, name }: OperatorContext): string {
  return args.name ?? name;
}

/** Undefined without an Application, and in a preview that does not know its namespace yet. */
async function applicationRef(context: OperatorContext): Promise<ObjectRef | undefined> {
  const { known: namespace } = await resolveOutputs(context.args.namespace);
  if (!context.args.application || typeof namespace !== "string") return undefined;
  return { ...APPLICATION, namespace, name: applicationName(context) };
}

async function setPhase(context: OperatorContext, assemblyPhase: "Failed" | "Succeeded"): Promise<void> {
  const [ref, cluster] = await Promise.all([applicationRef(context), context.cluster()]);
  if (ref) await cluster?.patch(ref, { type: "merge", body: { spec: { assemblyPhase } } });
}

/** It never throws, since its own error would take the place of the one that failed the run. */
export async function markFailed(context: OperatorContext): Promise<void> {
  if (pulumi.runtime.isDryRun()) return;
  await setPhase(context, "Failed").catch((error: unknown) =>
    warnOn(context.component, `The Application's phase could not be set to Failed: ${messageOf(error)}`),
  );
}

/** For the children after the Application. Before error hooks, only the wait for the CRDs can mark a failure. */
export const failureHooks = remembered((context: OperatorContext): pulumi.ResourceHookBinding => {
  if (isMocked() || !hasErrorHooks()) return {};
  const onError = async ({ failedOperation }: pulumi.ErrorHookArgs): Promise<boolean> => {
    if (failedOperation !== "delete") await markFailed(context);
    const retry = false;
    return retry;
  };
  return { onError: [new pulumi.ErrorHook(currentRun().hooks.nameFor("failure"), AsyncResource.bind(onError))] };
});

/** A hook runs only in a step. So the patch counts the times that it found another phase, and each is an update. */
async function recoveries(
  context: OperatorContext,
  name: string,
  after: pulumi.Resource[],
): Promise<string | undefined> {
  const [children, ref, parent] = await Promise.all([
    storedChildren(),
    applicationRef(context),
    urnOf(context.component),
    ...after.map(urnOf),
  ]);
  const urn = childUrn(parent, `${typeToken(APPLICATION)}Patch`, name);
  const stored = children?.state.objects().find((each) => each.urn === urn);
  const count = stored?.inputs.metadata.annotations?.[RECOVERIES];
  if (!ref) return count;
  const readPhase = async () => {
    const cluster = await context.cluster();
    return cluster && (textAt(await cluster.get(ref), "spec", "assemblyPhase") ?? "");
  };
  const phase = (await readPhase().catch(() => undefined)) ?? "Succeeded";
  // A patch that is new writes the phase itself. One that seems new may be renamed.
  const isDue = stored ? phase !== "Succeeded" : phase === "Failed";
  return isDue ? String(Number(count ?? 0) + 1) : count;
}

/** The step that follows the last resource, and makes the phase Succeeded. */
export function assembledPatch(context: OperatorContext, dependsOn: pulumi.Resource[]): void {
  const name = `${context.name}-assembled`;
  // The SDK leaves out a value that is undefined, though its types do not say so.
  const count = recoveries(context, name, dependsOn) as Promise<string>;
  const patch = renderAssembled(applicationName(context), context.args.namespace, count);
  const succeed = () => setPhase(context, "Succeeded");
  const afterUpdate = isMocked() ? [] : [boundHook(currentRun().hooks.nameFor("assembly"), succeed)];
  // There is nothing to undo on removal: the Application itself goes a moment later. Nor is Failed drift.
  const options = { dependsOn, retainOnDelete: true, ignoreChanges: [PHASE], hooks: { afterUpdate } };
  new k8s.apiextensions.CustomResourcePatch(name, patch, childOptions(context.component, options));
}
