import { expectedToVanish } from "../drift/declaration";
import { rulesFor } from "../drift/ignore-rules";
import type { ObjectResult } from "../drift/result";
import type { IgnoreRule } from "../drift/settings";
import { refOf, type ObjectRef } from "../kube/object";
import type { Declaration } from "./declaration";
import type { JudgeOptions } from "./judge-input";
import { emptyResult } from "./results";

/** The result of a declared object that the cluster does not have. */
export function absentResult({ object, origin }: Declaration, { policy, today }: JudgeOptions): ObjectResult {
  const ref = refOf(object);
  const expected = expectedToVanish(object);
  if (expected !== undefined) return excused(ref, "expected-to-vanish", expected);
  const ignored = ignoredAbsence(ref, policy.ignore ?? [], today);
  if (ignored) return ignored;
  const dropping = origin.kind === "release" && origin.unfinished.find((it) => !it.declared);
  return dropping
    ? { ...emptyResult(ref, "unchecked"), notices: [`It is gone, as it is from ${dropping.description}.`] }
    : emptyResult(ref, "missing");
}

/** A clean result, if a rule ignores the whole object, whoever changes it. */
export function ignoredAbsence(ref: ObjectRef, ignore: readonly IgnoreRule[], today: string): ObjectResult | undefined {
  const rule = rulesFor(ref, ignore, today).find(({ pattern, manager }) => pattern.length === 0 && !manager);
  return rule && excused(ref, "ignore-rule", rule.reason);
}

function excused(ref: ObjectRef, rule: string, reason: string): ObjectResult {
  return { ...emptyResult(ref, "clean"), ignored: [{ path: "", rule, reason: `it is gone: ${reason}` }] };
}
