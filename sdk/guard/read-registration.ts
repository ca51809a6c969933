import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { omittedForChart } from "../drift/stored/chart-secrets";
import { isFields, valueAt, withValueAt, type KubeObject } from "../kube/object";
import { startsWith } from "../kube/path";
import { kindOfResource } from "../kube/pulumi-provider";
import { hasUnknowns, UNKNOWN } from "../kube/unknown";
import { readProps } from "../pulumi/props";
import { clusterOf, currentRun } from "../pulumi/run";
import { shareMarked } from "../secrets/collect";
import { renderedSecrets, type ComponentSecrets } from "../secrets/rendered";
import { sayOnce } from "./log";
import type { GuardedResource } from "./resource";

export function resourceOf(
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

/** An object without the `metadata` that `resourceOf` filled in. */
export function asGiven(object: KubeObject, given: Record<string, unknown>): Record<string, unknown> {
  const isFilledIn = given.metadata === UNKNOWN || (given.metadata == null && isDeepStrictEqual(object.metadata, {}));
  return isFilledIn ? withValueAt(object, ["metadata"], given.metadata) : object;
}

/** Notes the secret inputs of a chart or a YAML component, whose children do not keep their marks. */
export async function noteComponent(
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

export function withComponentSecrets(
  resource: GuardedResource,
  component: ComponentSecrets | undefined,
): GuardedResource {
  if (component === undefined) return resource;
  const { object, secrets: marked } = resource;
  const rendered = renderedSecrets(object, component);
  const omitted = component.everything ? rendered : omittedForChart(object, component.values);
  const notInFingerprint = [...marked, ...omitted];
  const others = rendered.filter((at) => !notInFingerprint.some((secret) => startsWith(at, secret)));
  return { ...resource, secrets: [...notInFingerprint, ...others], rendering: { marked, notInFingerprint } };
}
