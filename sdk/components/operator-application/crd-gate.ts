import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import { listAt, type KubeObject, type ObjectRef } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked, warnOn } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import type { OperatorContext } from "./context";
import { nameObjects, objectsUnder, removeCrds } from "./crd-removal";
import { unreadyCrds, waitForCrds, type Awaited, type PollOptions } from "./crd-wait";
import { APPLICATION_CRD, isWorkload } from "./kinds";
import type { Plan } from "./plan";

const DEFAULT_TIMEOUT_SECONDS = 300;

async function pollOptionsOf({ args, component }: OperatorContext): Promise<PollOptions> {
  const { known } = await resolveOutputs(args.crdTimeoutSeconds);
  return {
    timeoutSeconds: typeof known === "number" ? known : DEFAULT_TIMEOUT_SECONDS,
    report: (message) => void pulumi.log.info(message, component, undefined, true),
  };
}

async function workloadRefs({ args }: OperatorContext, { members }: Plan): Promise<ObjectRef[]> {
  const refs = members
    .filter(({ manifest, managed }) => !managed && isWorkload(manifest))
    .map(({ manifest: { apiVersion, kind, metadata } }) => {
      return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace ?? args.namespace };
    });
  return (await resolveOutputs(refs)).known as ObjectRef[];
}

/** In a preview the stack's own resources are still there, so only those that surely are not Pulumi's are named. */
async function warnOfForeignObjects(cluster: Cluster, names: string[], context: OperatorContext): Promise<void> {
  const isForeign = ({ metadata }: KubeObject) =>
    !metadata.ownerReferences?.length && !metadata.managedFields?.some(({ manager }) => manager?.startsWith("pulumi"));
  const foreign = (await objectsUnder(cluster, names)).filter(isForeign);
  if (foreign.length === 0) return;
  const message = `deleteCrds will refuse, once the resources are deleted, while these exist: ${nameObjects(foreign)}.`;
  await warnOn(context.component, message);
}

function removalHook(context: OperatorContext, id: string): pulumi.ResourceHook {
  const remove = async ({ oldInputs }: pulumi.ResourceHookArgs) => {
    const cluster = context.args.deleteCrds ? await context.cluster() : undefined;
    if (!cluster) return;
    // What was deployed, not what the program says now.
    const names = listAt((await resolveOutputs(oldInputs)).known, "input", "crds").map(String);
    if (pulumi.runtime.isDryRun()) await warnOfForeignObjects(cluster, names, context);
    else await removeCrds(cluster, names, await pollOptionsOf(context));
  };
  // If the component is taken out of the program, this name is all that the engine can show.
  const name = `deleteCrds of ${id} (runs only while the component is in the program)`;
  return new pulumi.ResourceHook(name, remove, { onDryRun: true });
}

/**
 * The waiting and the deleting are hooks, not code in the program, because the engine alone knows when they are due:
 * `destroy --run-program` runs the program too, and must not wait for a CRD that never came.
 */
function withHooks(context: OperatorContext, plan: Plan): pulumi.ResourceTransform {
  const awaited: Awaited = {
    names: plan.crds.filter(({ bundled }) => !bundled).map(({ name }) => name),
    kinds: plan.members.map(({ manifest: { apiVersion, kind } }) => ({ apiVersion, kind })),
  };
  return async ({ props, opts }) => {
    // Hook names are shared by the whole stack, and a component's name alone is not unique there.
    const id = (await urnOf(context.component)).split("::").slice(2).join("::");
    const cluster = await context.cluster();
    const wait = new pulumi.ResourceHook(`installsCrds of ${id}`, async () => {
      if (cluster) await waitForCrds(cluster, awaited, await workloadRefs(context, plan), await pollOptionsOf(context));
    });
    // Registered even when it is off, since the state may still name it.
    const removal = removalHook(context, id);
    const hooks = {
      beforeCreate: [wait],
      beforeUpdate: [wait],
      beforeDelete: context.args.deleteCrds ? [removal] : [],
    };

    // A hook runs only in a step. A CRD that has gone, or lacks a version that is now needed, makes one.
    const due = cluster !== undefined && (await unreadyCrds(cluster, awaited)).length > 0;
    return {
      props: { input: { ...(props.input as object), attempt: due ? randomUUID() : "" } },
      opts: pulumi.mergeOptions(opts, { hooks, ignoreChanges: due ? [] : ["input.attempt"] }),
    };
  };
}

/** The step between the operator and its resources. It lives in Pulumi's state, and nothing in the cluster. */
export function crdGate(context: OperatorContext, plan: Plan, operator: pulumi.Resource[]): pulumi.Resource {
  // The Application is deleted after this step, so its CRD is still in use when the others are removed.
  const crds = plan.crds
    .flatMap(({ name }) => (context.args.application && name === APPLICATION_CRD ? [] : name))
    .sort();
  const transforms = isMocked() ? [] : [withHooks(context, plan)];
  return new pulumi.Stash(
    `${context.name}-crds`,
    { input: { crds } },
    { parent: context.component, dependsOn: operator, transforms },
  );
}
