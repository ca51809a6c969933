import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { describeRef, field } from "../kube/object";
import { sayOnce } from "./log";
import type { CheckedLiveObject, Guarded } from "./resource";

/**
 * For a workload that stays in its cluster under its fixed name. Unless it is told to delete first, the engine
 * answers `--replace` by creating the new object and then deleting its name. One that moves is better created first.
 */
export function keepingName(guarded: Guarded, found: CheckedLiveObject): Guarded {
  if (guarded.plan.step === "replace") warnOfOutage(found);
  return { ...guarded, plan: { ...guarded.plan, deleteBeforeReplace: true } };
}

/** This happens by mistake when a component adopts an object, and the component's default selector is not the object's. */
function warnOfOutage({ verdict, result, redactor }: CheckedLiveObject): void {
  if (result.kind === "Job") return;
  const { live, pending, drift } = verdict;
  const selector = redactor.text(JSON.stringify(field(live.spec, "selector")));
  const sentences = [
    `${describeRef(result)} is replaced, so all of its Pods stop before a new one starts.`,
    lossByReplacement(live),
    [...pending, ...drift].some(({ path }) => path[1] === "selector") &&
      `To keep its selector, give selector: ${selector}.`,
  ];
  sayOnce("warn", sentences.filter(Boolean).join(" "));
}
