import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { field, isFields, textAt, type Fields, type KubeObject } from "../../kube/object";
import { sameQuantity } from "../../kube/quantity";
import { UNKNOWN } from "../../kube/unknown";
import type { EffectiveResources } from "../../limits/effective";
import { resolveOutputs } from "../../pulumi/outputs";
import {
  enforcePrediction,
  limitRangesFor,
  predictPod,
  rejectionError,
  type LimitCheck,
  type LimitRangeQuery,
  type LimitRangeSet,
} from "../common/limit-ranges";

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

interface Candidate extends LimitRangeQuery {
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
  // Resolved as they are, the spec's Promises would each be unknown as a whole for one unknown value inside.
  const fields = Object.entries(given.spec).map(async ([key, value]: [string, unknown]) => [key, await value]);
  const candidate = { ...given, spec: Object.fromEntries(await Promise.all(fields)) as Fields };
  const set = await limitRangesFor(component, candidate);
  const prediction = await predictPod(candidate.spec, set);
  const { known: check = "fail" } = await resolveOutputs(candidate.limitCheck);
  // A LimitRange binds only new Pods, so one that was tightened later must not block every run of the stack.
  const spared = check === "fail" && prediction.verdict === "rejected" && (await runsAlready(candidate, set));
  const who = spared ? `${subject} keeps running, but could not be created again` : subject;
  await enforcePrediction(component, who, prediction, check === "fail" && !spared ? "fail" : "warn");

  const { effective, secret } = prediction;
  return {
    effective: effective && { ...effective, determined: effective.determined && set.complete },
    spec: (await resolveOutputs(candidate.spec)).known,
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
    const hook = new pulumi.ResourceHook(`plumbline-limits-${String(urn)}`, () => Promise.reject(refusal), {
      onDryRun: true,
    });
    const beforeCreate = [...(opts.hooks?.beforeCreate ?? []), hook];
    return { props, opts: { ...opts, hooks: { ...opts.hooks, beforeCreate } } };
  });
}

/** Whether the live Pod has all that is declared. Without a preview, the hook would come only after the deletion. */
async function runsAlready({ name, spec }: Candidate, { from }: LimitRangeSet): Promise<boolean> {
  const [{ known: podName }, { known: declared }] = await Promise.all([resolveOutputs(name), resolveOutputs(spec)]);
  if (from === undefined || typeof podName !== "string") return false;
  const live = await from.cluster.get({ apiVersion: "v1", kind: "Pod", namespace: from.namespace, name: podName });
  return live !== undefined && includes(live.spec, declared);
}

const CHANGED_IN_PLACE = ["image", "tolerations", "activeDeadlineSeconds"];

function includes(live: unknown, declared: unknown): boolean {
  if (declared === UNKNOWN) return true;
  if (Array.isArray(declared)) {
    return declared.every((entry) => Array.isArray(live) && live.some((other) => includes(other, entry)));
  }
  if (!isFields(declared))
    return live === declared || sameQuantity(declared, live) || (!declared && !live) || declared == null;
  return Object.entries(declared).every(
    ([key, entry]) => CHANGED_IN_PLACE.includes(key) || includes(field(live, key), entry),
  );
}
