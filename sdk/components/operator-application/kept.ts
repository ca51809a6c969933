import type * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import { remembered } from "../../kube/lookup";
import { field, groupKind } from "../../kube/object";
import { boundHook } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, isMocked } from "../../pulumi/run";
import type { OperatorContext } from "./context";
import { runsOnce } from "./kinds";
import type { Member } from "./members";

/**
 * The provider replaces a ConfigMap or a Secret to change its data, where Helm updates it. Pulumi retains the old one
 * in a replacement too, and the new one could not be created while that has the name.
 */
const makingWay = remembered((context: OperatorContext) => {
  const deleteOld = async ({ urn, newInputs }: pulumi.ResourceHookArgs) => {
    const stored = await (await guardRun().state())?.find(urn);
    const { known } = await resolveOutputs(newInputs?.metadata);
    if (!stored || field(known, "name") !== stored.ref.name || field(known, "namespace") !== stored.ref.namespace)
      return;
    const cluster = await context.cluster();
    const live = await cluster?.get(stored.ref);
    if (live && live.metadata.uid === stored.uid) await cluster?.delete(stored.ref, { uid: stored.uid });
  };
  return boundHook(currentRun().hooks.nameFor("kept"), deleteOld);
});

/** A member with `helm.sh/resource-policy: keep`, which stays when it is removed. */
export function kept(context: OperatorContext, member: Member): Member {
  // It could not run again.
  if (member.hook && runsOnce(member.manifest)) return member;
  const isReplacedForData = ["ConfigMap", "Secret"].includes(groupKind(member.manifest)) && !isMocked();
  const hooks = isReplacedForData ? { hooks: { beforeCreate: [makingWay(context)] } } : {};
  return { ...member, options: { ...member.options, retainOnDelete: true, ...hooks } };
}
