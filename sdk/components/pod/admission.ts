import { AsyncResource } from "node:async_hooks";
import type * as pulumi from "@pulumi/pulumi";
import { textAt, type KubeObject } from "../../kube/object";
import type { EffectiveResources } from "../../limits/effective";
import { boundHook } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { includes } from "../common/includes";
import { enforcePrediction, rejectionError, type LimitCheck, type LimitRangeSet } from "../common/limit-ranges";
import { forecastPod, type ForecastQuery } from "./forecast";

export interface Admission {
  effective?: EffectiveResources;
  /** The declared spec, resolved. */
  spec: unknown;
  limitRanges: KubeObject[];
  /** Whether a container's name or resources are secret. */
  secret: boolean;
  /** Why the Pod, which exists, could not be created again. */
  refusal?: Error;
}

interface Candidate extends ForecastQuery {
  name: pulumi.Input<string>;
  spec: object;
  limitCheck?: pulumi.Input<LimitCheck>;
}

/** Predicts the Pod's resources, and throws if it is about to be created and the cluster would reject it. */
export async function checkAdmission(
  component: pulumi.ComponentResource,
  subject: string,
  given: Candidate,
): Promise<Admission> {
  const { set, prediction, spec, effective, secret } = await forecastPod(component, given, given.spec);
  const { known: check = "fail" } = await resolveOutputs(given.limitCheck);
  // A LimitRange binds only new Pods, so one that was tightened later must not block every run of the stack.
  const spared = check === "fail" && prediction.verdict === "rejected" && (await runsAlready(given.name, spec, set));
  const who = spared ? `${subject} keeps running, but could not be created again` : subject;
  await enforcePrediction(component, who, prediction, check === "fail" && !spared ? "fail" : "warn");

  return {
    effective,
    spec,
    limitRanges: set.ranges.filter(isNamed),
    secret,
    refusal: spared ? rejectionError(subject, prediction) : undefined,
  };
}

function isNamed(range: unknown): range is KubeObject {
  return textAt(range, "metadata", "name") !== undefined;
}

/** Fails the preview if the engine plans to replace a Pod that could not be created again. */
export function refuseCreation(component: pulumi.Resource, admission: Promise<Admission>): pulumi.ResourceTransform {
  // Bound, because an inline Automation API program finds its engine through the async context.
  return AsyncResource.bind(async ({ props, opts }: pulumi.ResourceTransformArgs) => {
    const { refusal } = await admission;
    if (refusal === undefined) return undefined;
    const { known: urn } = await resolveOutputs(component.urn);
    const hook = boundHook(`plumbline-limits-${String(urn)}`, () => Promise.reject(refusal), {
      onDryRun: true,
    });
    const beforeCreate = [...(opts.hooks?.beforeCreate ?? []), hook];
    return { props, opts: { ...opts, hooks: { ...opts.hooks, beforeCreate } } };
  });
}

/** Whether the live Pod has all that is declared. Without a preview, the hook would come only after the deletion. */
async function runsAlready(name: pulumi.Input<string>, declared: unknown, { from }: LimitRangeSet): Promise<boolean> {
  const { known: podName } = await resolveOutputs(name);
  if (from === undefined || typeof podName !== "string") return false;
  const live = await from.cluster.get({ apiVersion: "v1", kind: "Pod", namespace: from.namespace, name: podName });
  return live !== undefined && includes(live.spec, declared, CHANGED_IN_PLACE);
}

const CHANGED_IN_PLACE = ["image", "tolerations", "activeDeadlineSeconds"];
