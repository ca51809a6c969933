import type { Checker } from "../check/checker";
import { readLimitRanges } from "../check/evidence";
import { describeRef, groupKind, refOf, type KubeObject } from "../kube/object";
import { hasPodTemplate, limitWarnings } from "../limits/workloads";
import { sayOnce } from "./log";
import type { GuardedResource } from "./resource";

const declaredRanges = new WeakMap<Checker, KubeObject[]>();

/**
 * Warns of a workload whose Pods the namespace's LimitRanges would refuse. LimitRanges that the program has declared so
 * far stand in for the live ones, since a preview has not written them.
 * @param declared the subject's object, with its name and namespace settled
 */
export async function warnOfLimits(resource: GuardedResource, declared: KubeObject, checker: Checker): Promise<void> {
  if (resource.partial) return;
  const known = declaredRanges.get(checker) ?? [];
  if (groupKind(declared) === "LimitRange") declaredRanges.set(checker, [...known, declared]);
  if (!hasPodTemplate(declared)) return;
  const { namespace } = declared.metadata;
  const live = (await readLimitRanges(checker.snapshot, namespace)) ?? [];
  const own = (declaredRanges.get(checker) ?? []).filter(({ metadata }) => metadata.namespace === namespace);
  const ranges = [
    ...own,
    ...live.filter(({ metadata }) => !own.some((range) => range.metadata.name === metadata.name)),
  ];
  if (ranges.length === 0) return;
  for (const warning of limitWarnings(declared, ranges, resource.secrets))
    sayOnce("warn", `${describeRef(refOf(declared))}: ${warning}`);
}
