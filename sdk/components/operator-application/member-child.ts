import * as pulumi from "@pulumi/pulumi";
import { changeAt, derive } from "../../pulumi/inputs";
import { isDeferred, resolveOutputs } from "../../pulumi/outputs";
import { urnOf } from "../../pulumi/urns";
import { failureHooks } from "./assembly";
import type { OperatorContext } from "./context";
import { keyOf, otherKeyOf } from "./members";
import { objectChild } from "./object-child";
import type { Ownership } from "./ownership";
import type { Plan, Planned } from "./plan";

/** Asks the cluster only once the earlier stages are done, since the kind may come with them. */
async function askScope(
  context: OperatorContext,
  { manifest }: Planned,
  earlier: pulumi.Resource[],
): Promise<boolean | undefined> {
  // As an Output these would be dependencies of the namespace, and replacing one would replace this member too.
  await Promise.all(earlier.map(urnOf));
  const cluster = await context.cluster();
  return (await cluster?.resolve({ apiVersion: manifest.apiVersion, kind: manifest.kind }))?.namespaced;
}

function aliasesOf(context: OperatorContext, member: Planned, { members }: Plan): pulumi.Input<pulumi.Alias>[] {
  if (member.namespaced === false || member.key !== undefined) return [];
  // A namespace that is an Output is not in the key, though the same one was when it was a string.
  const { namespace } = member.manifest.metadata;
  const key = resolveOutputs(isDeferred(namespace) ? namespace : context.args.namespace).then(
    ({ known }) => otherKeyOf(member, members, known) ?? keyOf(member),
  );
  return [key.then((other) => ({ name: `${context.name}-${other}` }))];
}

function timeoutsOf({ timeoutSeconds }: Planned): pulumi.CustomResourceOptions {
  if (timeoutSeconds === undefined) return {};
  const timeout = `${timeoutSeconds}s`;
  return { customTimeouts: { create: timeout, update: timeout, delete: timeout } };
}

/** Registers one member, after everything in `earlier`. */
export function memberChild(
  context: OperatorContext,
  plan: Plan,
  member: Planned,
  earlier: pulumi.Resource[],
  owner?: Ownership,
) {
  const namespaced = member.namespaced ?? askScope(context, member, earlier);
  const namespace = derive(namespaced, (has) =>
    has === false ? undefined : (member.manifest.metadata.namespace ?? context.args.namespace),
  );
  const placed = changeAt(member.manifest, ["metadata", "namespace"], () => namespace);
  const manifest = owner?.withOwner(member, placed, namespaced) ?? placed;

  const options = pulumi.mergeOptions(
    pulumi.mergeOptions({ hooks: { ...(owner && failureHooks(context)) } }, member.options),
    { ...timeoutsOf(member), dependsOn: earlier, aliases: aliasesOf(context, member, plan) },
  );
  return objectChild(context, `${context.name}-${keyOf(member)}`, manifest, options, member.source);
}
