import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { field, textAt } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { resolveOutputs } from "../../pulumi/outputs";
import { programResources } from "../../pulumi/program-resources";
import { urnOf } from "../../pulumi/urns";
import type { LimitRangeSet } from "./limit-ranges";

const TYPE = typeToken({ apiVersion: "v1", kind: "LimitRange" });

/** One that depends on a component around the Pod is waiting for the Pod, and would never come. */
const PATIENCE_MS = 10_000;
const deadlines = new WeakMap<pulumi.Resource, number>();

/** The LimitRanges that the program has constructed. Call it in the constructor: later ones may use its outputs. */
export function earlierRanges(component: pulumi.Resource): pulumi.Resource[] {
  return programResources(component).filter((it) => pulumi.resourceType(it) === TYPE);
}

/** Each of those in the Pod's namespace stands in for the live one of its name, since a preview has not written it. */
export async function withEarlierRanges(
  component: pulumi.Resource,
  set: LimitRangeSet,
  earlier: readonly pulumi.Resource[],
  provider: pulumi.ProviderResource | undefined,
): Promise<LimitRangeSet> {
  const inCluster = earlier.filter((it) => it.getProvider(TYPE) === provider);
  if (set.from === undefined || inCluster.length === 0) return set;
  // It comes after all in `dependsOn`, however long that takes.
  await urnOf(component);
  const { namespace } = set.from;
  const manifests = await Promise.all(inCluster.map(manifestInTime));
  const own = manifests.filter((it) => textAt(it, "metadata", "namespace") === namespace);
  const names = new Set(own.map((it) => textAt(it, "metadata", "name")));
  return { ...set, ranges: [...own, ...set.ranges.filter((it) => !names.has(textAt(it, "metadata", "name")))] };
}

async function manifestInTime(range: pulumi.Resource): Promise<unknown> {
  const deadline = deadlines.get(range) ?? performance.now() + PATIENCE_MS;
  deadlines.set(range, deadline);
  const timer = new AbortController();
  try {
    const { known } = await Promise.race([
      resolveOutputs({ metadata: field(range, "metadata"), spec: field(range, "spec") }),
      sleep(Math.max(deadline - performance.now(), 0), { known: undefined }, { signal: timer.signal }),
    ]);
    return known;
  } catch {
    // One that cannot be deployed fails the run by itself.
    return undefined;
  } finally {
    timer.abort();
  }
}
