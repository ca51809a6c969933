import type { Checker } from "../check/checker";
import { readLimitRanges } from "../check/limit-ranges";
import { hasPodTemplate } from "../kube/kinds";
import { groupKind, refOf, type KubeObject } from "../kube/object";
import { limitWarnings } from "../limits/workloads";
import { describeShown, sayOnce } from "./log";
import type { GuardedResource } from "./resource";
import { guardRun } from "./run";

/**
 * Warns of a workload whose Pods the namespace's LimitRanges would refuse.
 * @param declared the resource's object, with its name and namespace filled in
 */
export async function warnOfLimits(resource: GuardedResource, declared: KubeObject, checker: Checker): Promise<void> {
  if (resource.partial) return;
  const { limitRanges } = guardRun();
  const own = limitRanges.get(checker.cluster) ?? [];
  limitRanges.set(checker.cluster, own);
  if (groupKind(declared) === "LimitRange") own.push(declared);
  if (!hasPodTemplate(declared)) return;
  const { ranges } = await readLimitRanges(checker.snapshot, declared.metadata.namespace, own);
  if (ranges.length === 0) return;
  for (const warning of limitWarnings(declared, ranges, resource.secrets))
    sayOnce("warn", `${describeShown(refOf(declared), resource)}: ${warning}`);
}
