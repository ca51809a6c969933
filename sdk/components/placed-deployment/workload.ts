import { isDeepStrictEqual } from "node:util";
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { field, textAt, valueAt, withValueAt, type Fields, type KubeObject, type Location } from "../../kube/object";
import type { Review } from "../../policy/reviewer";
import type { ChildReview } from "../../policy/run";
import { changeAt } from "../../pulumi/inputs";
import { isDeferred } from "../../pulumi/outputs";
import type { PlacedWorkload } from "./args";
import { PLACEMENT_ANNOTATIONS } from "./rules";

/** What the component sets in one child, over what the program declared. */
export interface Additions {
  replicas?: pulumi.Input<number>;
  annotations: Record<string, pulumi.Input<string>>;
}

/**
 * The workload without Promises around the places that the component changes. To change a Promise's value it would
 * have to become an Output, which is secret as a whole for one secret in it.
 */
export async function withoutOuterPromises({ metadata, spec }: PlacedWorkload): Promise<PlacedWorkload> {
  const [givenMetadata, givenSpec] = await Promise.all([metadata, spec]);
  const annotations = isDeferred(givenMetadata) ? undefined : await field(givenMetadata, "annotations");
  const opened = annotations === undefined ? givenMetadata : { ...givenMetadata, annotations };
  return { metadata: opened as PlacedWorkload["metadata"], spec: givenSpec };
}

/** The arguments of one child Deployment. */
export function childArguments(
  name: string,
  { metadata, spec }: PlacedWorkload,
  additions: Additions,
): k8s.apps.v1.DeploymentArgs {
  const named = changeAt(metadata, ["name"], (own) => own ?? name);
  return {
    metadata: changeAt(named, ["annotations"], (own) => ({ ...(own as Fields | undefined), ...additions.annotations })),
    spec: changeAt(spec, ["replicas"], (total) => additions.replicas ?? total ?? 1),
  };
}

/** A child with the component's additions taken back. It equals `whole` unless a transform has changed it. */
function asWhole(child: KubeObject, whole: KubeObject, { replicas, annotations }: Additions): KubeObject {
  const added: [Location, unknown][] = [
    [["spec", "replicas"], replicas],
    ...Object.entries(annotations).map(([key, value]): [Location, unknown] => [
      ["metadata", "annotations", key],
      value,
    ]),
  ];
  const restored = added
    .filter(([at, value]) => valueAt(child, at) === value)
    .reduce((object, [at]) => withValueAt(object, at, valueAt(whole, at)), child);
  const emptied = whole.metadata.annotations === undefined && isDeepStrictEqual(restored.metadata.annotations, {});
  return emptied ? withValueAt(restored, ["metadata", "annotations"], undefined) : restored;
}

/**
 * The policy has decided the workload as a whole, and a rule such as "at least three replicas" must not then deny a
 * share of it. So a child is asked about only if it is not what was decided, and then as the whole workload.
 *
 * @param decided the policy's annotations, or undefined if it was not in force yet
 */
export function reviewOfChild(
  whole: Review,
  decided: Record<string, string> | undefined,
  additions: Additions,
): ChildReview {
  return async ({ object: child, secrets, hasUnknowns }, reviewer) => {
    const object = asWhole(child, whole.object, additions);
    if (decided !== undefined && isDeepStrictEqual(object, whole.object)) return {};
    const review = { ...whole, object, secrets, hasUnknowns };
    const outcome = await reviewer.review(review);
    if (outcome === "deferred") return outcome;

    const placedBy = (declared: KubeObject, fromPolicy: Record<string, string> = {}) =>
      PLACEMENT_ANNOTATIONS.map((key) => fromPolicy[key] ?? textAt(declared, "metadata", "annotations", key));
    if (isDeepStrictEqual(placedBy(object, outcome), placedBy(whole.object, decided))) return outcome;
    const fix = decided
      ? "A transform has changed it since. Make that change in the arguments of PlacedDeployment."
      : "Call enforceSchedulingPolicy before creating it.";
    return reviewer.deny(review, `the policy would place it otherwise than when its clusters were chosen. ${fix}`);
  };
}
