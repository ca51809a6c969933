import * as pulumi from "@pulumi/pulumi";
import { remembered } from "../../kube/lookup";
import { field, textAt } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";

// A preview has not written the program's own LimitRanges and ResourceQuotas. So each stands in for the live one.

export interface StandIn {
  metadata: unknown;
  spec: unknown;
  /** Whether any of the spec is secret. */
  isSecret: boolean;
}

/** Those of the resources that go to a provider's cluster. Undefined is the default provider. */
export function deployedBy(
  provider: pulumi.ProviderResource | undefined,
  resources: readonly pulumi.Resource[],
): pulumi.Resource[] {
  return resources.filter((it) => it.getProvider(pulumi.resourceType(it)) === provider);
}

/** It waits until the resource is deployed, or previewed. */
export const standInOf = remembered(async (resource: pulumi.Resource): Promise<StandIn> => {
  const [metadata, spec] = await Promise.all([
    resolveOutputs(field(resource, "metadata")),
    resolveOutputs(field(resource, "spec")),
  ]);
  return { metadata: metadata.known, spec: spec.known, isSecret: spec.secrets.length > 0 };
});

/** A namespace's objects after this run. A stand-in keeps the status of the live object of its name. */
export function withStandIns(
  live: readonly unknown[],
  standIns: readonly StandIn[],
  namespace: string,
): { object: unknown; isSecret: boolean }[] {
  const nameOf = (object: unknown) => textAt(object, "metadata", "name");
  const own = standIns.filter((it) => textAt(it, "metadata", "namespace") === namespace);
  const statuses = new Map(live.map((it) => [nameOf(it), field(it, "status")]));
  const names = new Set(own.map(nameOf));
  return [
    ...own.map(({ isSecret, ...it }) => ({ object: { ...it, status: statuses.get(nameOf(it)) }, isSecret })),
    ...live.filter((it) => !names.has(nameOf(it))).map((object) => ({ object, isSecret: false })),
  ];
}
