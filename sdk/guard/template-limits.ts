import type { Checker } from "../check/checker";
import { readLimitRanges } from "../check/limit-ranges";
import { hasPodTemplate } from "../kube/kinds";
import { groupKind, refOf, type KubeObject } from "../kube/object";
import { isIdle, needsNewPods, predictTemplate, templateWarnings } from "../limits/workloads";
import { describeShown, sayOnce } from "./log";
import { sortDifferences } from "./plan/differences";
import type { Situation } from "./plan/situation";
import type { CheckedLiveObject, ChildGuarding, Guarded, GuardedResource, Refusal } from "./resource";
import { stopAt } from "./review";
import { guardRun } from "./run";
import type { Subject } from "./subject";

// A workload whose Pods the namespace's LimitRanges would refuse. Hooks stop the run, since a transform also runs for a
// resource that is destroyed, or passed by under `--target`.

/**
 * The refusal for which the run may have to stop. Any other is a warning at once.
 * @param declared the resource's object, with its name and namespace filled in
 */
export async function refusalOf(
  resource: GuardedResource,
  { refusal }: ChildGuarding,
  declared: KubeObject | undefined,
  checker: Checker | undefined,
): Promise<Refusal | undefined> {
  if (refusal) return refusal();
  if (resource.partial || !declared || !checker) return undefined;
  const { limitRanges } = guardRun();
  const own = limitRanges.get(checker.cluster) ?? [];
  limitRanges.set(checker.cluster, own);
  if (groupKind(declared) === "LimitRange") own.push(declared);
  if (!hasPodTemplate(declared)) return undefined;
  const { ranges } = await readLimitRanges(checker.snapshot, declared.metadata.namespace, own);
  const prediction = ranges.length > 0 ? predictTemplate(declared, ranges, resource.secrets) : undefined;
  if (prediction === undefined) return undefined;
  const messages = templateWarnings(prediction).map((it) => `${describeShown(refOf(declared), resource)}: ${it}`);
  if (prediction.verdict === "rejected" && guardRun().settings().limitCheck === "fail") return messages;
  warnOf(messages);
  return undefined;
}

/** Has the run stop if the engine comes to create the resource. */
export function refusingCreation({ object }: GuardedResource, guarded: Guarded, refusal: Refusal | undefined): Guarded {
  if (refusal === undefined) return guarded;
  if (!isIdle(object)) return { ...guarded, creationRefusal: reasonFor(refusal) };
  warnOf(refusal);
  return guarded;
}

/**
 * Turns a plan that needs new Pods into a stop. A LimitRange that was tightened later must not block every run of the
 * stack, so any other plan gets a warning.
 * @param found undefined if the object is gone, or was not read
 */
export function unlessRefused(
  subject: Subject,
  guarded: Guarded,
  refusal: Refusal | undefined,
  found?: CheckedLiveObject,
): Guarded {
  if (refusal === undefined) return guarded;
  const situation = found ? subject.situation(found) : subject.situationInState("not read");
  const stops = meetsRefusal(situation, guarded);
  if (!stops) warnOf(refusal);
  // A create may still come, for `--replace` or a refresh that finds it gone.
  return refusingCreation(subject.resource, stops ? stopAt(situation, reasonFor(refusal)) : guarded, refusal);
}

function meetsRefusal(situation: Situation, { plan }: Guarded): boolean {
  const { declared, live } = situation.verdict;
  const { changes, undone, kept } = sortDifferences(situation);
  // The prediction is for the program's resources. Those of an ignored edit or of a webhook may well fit.
  const keepsResources = kept.some(({ path, equivalence }) => !equivalence && path.includes("resources"));
  if (plan.step === "stop" || (plan.step === "update" && keepsResources)) return false;
  if (plan.step === "replace" || plan.step === "create again") return !isIdle(declared);
  return needsNewPods({ declared, live, written: [...changes, ...undone].map(({ declaredAt }) => declaredAt) });
}

function reasonFor(refusal: Refusal): string {
  return `${refusal.join("\n")}\nTo go on all the same, as where a webhook sets resources, give limitCheck: "warn".`;
}

function warnOf(refusal: Refusal): void {
  for (const message of refusal) sayOnce("warn", message);
}
