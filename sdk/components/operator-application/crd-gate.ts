import { AsyncResource } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { ObjectRef } from "../../kube/object";
import { boundHook } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked } from "../../pulumi/run";
import { markFailed } from "./assembly";
import { hookIdOf, pollOptionsOf, type OperatorContext } from "./context";
import { unreadyCrds, waitForCrds, type Awaited } from "./crd-wait";
import { APPLICATION_CRD, isWorkload } from "./kinds";
import type { Plan } from "./plan";
import { removalOf } from "./removal";
import { gateName, KEEP_DATA, KEEPS_NAMESPACES } from "./stored-children";
import { successionOf } from "./succession";

async function workloadRefs({ args }: OperatorContext, { members }: Plan): Promise<ObjectRef[]> {
  const refs = members
    .filter(({ manifest, managed }) => !managed && isWorkload(manifest))
    .map(({ manifest: { apiVersion, kind, metadata } }) => {
      return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace ?? args.namespace };
    });
  return (await resolveOutputs(refs)).known as ObjectRef[];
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
    const cluster = await context.cluster();
    const awaitCrds = async () => {
      if (!cluster) return;
      try {
        await waitForCrds(cluster, awaited, await workloadRefs(context, plan), await pollOptionsOf(context));
      } catch (error) {
        await markFailed(context);
        throw error;
      }
    };
    const wait = boundHook(`installsCrds of ${await hookIdOf(context)}`, awaitCrds);
    // Registered even when they are off, since the state may still name them.
    const removal = await removalOf(context).hooks;
    const hooks = {
      beforeCreate: [wait],
      beforeUpdate: [wait],
      beforeDelete: context.args.deleteCrds ? [removal.crds] : [],
    };

    // A hook runs only in a step. A CRD that has gone, or lacks a version that is now needed, makes one.
    const due = cluster !== undefined && (await unreadyCrds(cluster, awaited)).length > 0;
    const ignoreChanges = [...(due ? [] : ["input.attempt"]), `input.${KEEPS_NAMESPACES}`];
    return {
      props: { input: { ...(props.input as object), attempt: due ? randomUUID() : "", [KEEPS_NAMESPACES]: true } },
      opts: pulumi.mergeOptions(opts, { hooks, ignoreChanges }),
    };
  };
}

/** The step between the operator and its resources. It lives in Pulumi's state, and nothing in the cluster. */
export function crdGate(context: OperatorContext, plan: Plan, operator: pulumi.Resource[]): pulumi.Resource {
  // The Application is deleted after this step, so its CRD is still in use when the others are removed.
  const crds = plan.crds
    .flatMap(({ name }) => (context.args.application && name === APPLICATION_CRD ? [] : name))
    .sort();
  // Bound, because a plugin and an inline program find their engine through the async context.
  const transforms = isMocked() ? [] : [AsyncResource.bind(withHooks(context, plan))];
  const aliases = [successionOf(context).gateAlias(operator, crds)];
  return new pulumi.Stash(
    gateName(context.name),
    { input: { crds, [KEEP_DATA]: context.args.keepData } },
    { parent: context.component, dependsOn: operator, transforms, aliases },
  );
}
