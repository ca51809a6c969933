import { setTimeout as sleep } from "node:timers/promises";
import type * as pulumi from "@pulumi/pulumi";
import { remembered } from "../../kube/lookup";
import { typeToken } from "../../kube/pulumi-provider";
import { resourcesOfType } from "../../pulumi/program-resources";
import { urnOf } from "../../pulumi/urns";
import type { LimitRangeSet } from "./limit-ranges";
import { deployedBy, standInOf, withStandIns, type StandIn } from "./stand-ins";

const TYPE = typeToken({ apiVersion: "v1", kind: "LimitRange" });

/** One that depends on a component around the Pod is waiting for the Pod, and would never come. */
const PATIENCE_MS = 10_000;
const deadlineFor = remembered<pulumi.Resource, number>(() => performance.now() + PATIENCE_MS);

/** The LimitRanges that the program has constructed. Call it in the constructor: later ones may use its outputs. */
export function earlierRanges(component: pulumi.Resource): pulumi.Resource[] {
  return resourcesOfType(component, TYPE);
}

/** The set with those of them that are in the Pod's namespace. */
export async function withEarlierRanges(
  component: pulumi.Resource,
  set: LimitRangeSet,
  earlier: readonly pulumi.Resource[],
  provider: pulumi.ProviderResource | undefined,
): Promise<LimitRangeSet> {
  const inCluster = deployedBy(provider, earlier);
  if (set.from === undefined || inCluster.length === 0) return set;
  // It comes after all in `dependsOn`, however long that takes.
  await urnOf(component);
  const standIns = (await Promise.all(inCluster.map(standInInTime))).filter((it) => it !== undefined);
  return { ...set, ranges: withStandIns(set.ranges, standIns, set.from.namespace).map(({ object }) => object) };
}

async function standInInTime(range: pulumi.Resource): Promise<StandIn | undefined> {
  const timer = new AbortController();
  const left = Math.max(deadlineFor(range) - performance.now(), 0);
  try {
    return await Promise.race([standInOf(range), sleep(left, undefined, { signal: timer.signal })]);
  } catch {
    // One that cannot be deployed fails the run by itself.
    return undefined;
  } finally {
    timer.abort();
  }
}
