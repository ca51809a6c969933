import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { readLimitRanges } from "../../check/limit-ranges";
import type { Cluster } from "../../cluster/cluster";
import { messageOf } from "../../cluster/errors";
import type { LimitCheck } from "../../drift/settings";
import { guardRun } from "../../guard/run";
import type { Fields } from "../../kube/object";
import { hasSecretResources, predictResources, type Prediction } from "../../limits/predict";
import { resolveOutputs } from "../../pulumi/outputs";
import { readProps } from "../../pulumi/props";
import { clusterOf, currentRun, warnOn } from "../../pulumi/run";
import { escapeText } from "../../report/escape";
import { anyObject, anything, listOf, objectOf, oneOf, required, type Check } from "../../validation/checks";
import { InputError } from "../../validation/problems";
import { providerOf } from "./children";

/** A LimitRange resource of the same program, or a manifest of one. */
export type LimitRangeInput = k8s.types.input.core.v1.LimitRange;

export type { LimitCheck };

export const limitCheck = oneOf("fail", "warn");

const manifest = objectOf({ apiVersion: anything, kind: anything, metadata: anyObject, spec: required(anyObject) });

export const limitRangesCheck: Check = listOf((problems, path, value) => {
  if (!pulumi.Resource.isInstance(value)) manifest(problems, path, value);
});

/** The LimitRanges that a component's Pods will meet. */
export interface LimitRangeSet {
  ranges: unknown[];
  /** False when the namespace may have more, which were not read. */
  complete: boolean;
  /** Where they were read, if they were. */
  from?: { cluster: Cluster; namespace: string };
}

export interface LimitRangeQuery {
  namespace?: pulumi.Input<string>;
  limitRanges?: pulumi.Input<pulumi.Input<LimitRangeInput>[]>;
  /** @default the component's */
  provider?: pulumi.ProviderResource;
}

/** The LimitRanges of a component's namespace, with those of its `limitRanges` argument. */
export async function limitRangesFor(
  component: pulumi.ComponentResource,
  { namespace, limitRanges, provider }: LimitRangeQuery,
): Promise<LimitRangeSet> {
  const [{ known: name }, declared] = await Promise.all([resolveOutputs(namespace), declaredRanges(limitRanges)]);
  const off = guardRun().mode() === "off";
  const unchecked = (cause: string) =>
    warnOn(component, `Requests and limits were not checked against the namespace: ${cause}`);
  try {
    const set = await withLiveRanges(
      off ? undefined : await clusterOf(provider ?? providerOf(component)),
      name,
      declared,
    );
    if (!set.complete) await unchecked("that needs `list` on `limitranges`.");
    return { ...set, complete: set.complete && !off };
  } catch (error) {
    // Whether a cluster that does not answer stops the run is for the guard and the provider to say.
    await unchecked(messageOf(error));
    return { ...(await withLiveRanges(undefined, name, declared)), complete: false };
  }
}

async function withLiveRanges(
  cluster: Cluster | undefined,
  given: unknown,
  declared: unknown[],
): Promise<LimitRangeSet> {
  const namespace = given ?? cluster?.defaultNamespace;
  if (typeof namespace !== "string") return { ranges: declared, complete: true };
  const snapshot = cluster && currentRun().providers.freshSnapshotOf(cluster);
  return { ...(await readLimitRanges(snapshot, namespace, declared)), from: cluster && { cluster, namespace } };
}

/** The prediction for a Pod spec that may have Outputs. `secret` tells that its `effective` part must stay secret. */
export async function predictPod(
  podSpec: Fields,
  { ranges }: LimitRangeSet,
): Promise<Prediction & { secret: boolean }> {
  const [{ known }, { secrets }] = await Promise.all([resolveOutputs(podSpec), readProps(podSpec)]);
  return { ...predictResources(known, ranges, secrets), secret: hasSecretResources(known, secrets) };
}

/**
 * Throws for a Pod that the cluster will reject, which fails the preview, and warns where that is not determined.
 * @param subject such as `Pod "web"`
 */
export async function enforcePrediction(
  component: pulumi.ComponentResource,
  subject: string,
  prediction: Prediction,
  check: LimitCheck = "fail",
): Promise<void> {
  const { verdict, rejections, undetermined } = prediction;
  if (verdict === "rejected" && check === "fail") throw rejectionError(subject, prediction);
  const lead = `the cluster ${verdict === "rejected" ? "would" : "may"} reject it`;
  for (const warning of [...rejections.map(({ message }) => `${lead}: ${message}`), ...undetermined]) {
    await pulumi.log.warn(escapeText(`${subject}: ${warning}`), component);
  }
}

export function rejectionError(subject: string, { rejections }: Prediction): InputError {
  const problems = rejections.map(({ message }) => ({
    path: "",
    message: escapeText(`the cluster would reject it: ${message}`),
  }));
  return new InputError(subject, problems);
}

/** The resources among `limitRanges`, for `dependsOn`: a Pod created before them would miss their defaults. */
export function limitRangeResources(limitRanges: LimitRangeQuery["limitRanges"]): Promise<pulumi.Resource[]> {
  return resolveOutputs(limitRanges ?? []).then(({ known }) =>
    (Array.isArray(known) ? (known as unknown[]) : []).filter((range) => pulumi.Resource.isInstance(range)),
  );
}

async function declaredRanges(limitRanges: LimitRangeQuery["limitRanges"]): Promise<unknown[]> {
  const { known } = await resolveOutputs(limitRanges ?? []);
  if (!Array.isArray(known)) return [known];
  return Promise.all(
    known.map(async (range: unknown) => {
      if (!pulumi.Resource.isInstance(range)) return range;
      const { metadata, spec } = range as k8s.core.v1.LimitRange;
      return (await resolveOutputs({ metadata: { name: metadata.name, namespace: metadata.namespace }, spec })).known;
    }),
  );
}
