import type { Judged, Verdict } from "../drift/judge/verdict";
import type { Finding, ObjectResult, Status } from "../drift/result";
import { refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { compareText } from "../kube/text-order";
import type { Redactor } from "../secrets/redactor";
import { adviceOn } from "./advice";

export function emptyResult(ref: ObjectRef, status: Status): ObjectResult {
  return { ...ref, status, drift: [], ignored: [], pending: [], notices: [] };
}

export function findingOf(judged: Judged<"drift" | "pending">, redactor: Redactor): Finding {
  const { change, rule } = judged;
  const finding: Finding = { path: redactor.path(judged), change, ...redactor.sides(judged), rule };
  if (judged.is === "pending") return finding;
  const { manager, maybePending, unrepairable } = judged;
  const notes = [
    unrepairable,
    maybePending ? "or the declaration has changed and is not deployed yet" : undefined,
    judged.note,
  ];
  const note = notes.filter(Boolean).join("; ");
  return {
    ...finding,
    ...(manager ? { by: manager.name } : {}),
    ...(manager?.entry.time ? { at: manager.entry.time } : {}),
    ...(note ? { note } : {}),
  };
}

/**
 * A verdict as it may be shown: masked and sorted.
 * @param stored the object as the deployer last saw it
 */
export function resultOf(verdict: Verdict, redactor: Redactor, stored?: KubeObject): ObjectResult {
  const { live, drift, pending, explained } = verdict;
  const ref = refOf(verdict.declared);
  const notices: string[] = [];
  if (stored?.metadata.uid && stored.metadata.uid !== live.metadata.uid) {
    notices.push("it has a new UID: it was deleted and created again since Pulumi last saw it");
  }
  if (live.metadata.deletionTimestamp)
    notices.push(`it has been marked for deletion since ${live.metadata.deletionTimestamp}`);
  const advice = adviceOn(verdict, ref, redactor);
  return Object.assign(ref, {
    status: statusOf(verdict),
    drift: sorted(drift.map((judged) => findingOf(judged, redactor))),
    pending: sorted(pending.map((judged) => findingOf(judged, redactor))),
    ignored: sorted(
      explained.map((judged) => ({ path: redactor.path(judged), reason: judged.reason, rule: judged.rule })),
    ),
    notices: notices.concat(advice),
  } satisfies Omit<ObjectResult, keyof ObjectRef>);
}

function statusOf({ live, drift, pending, explained }: Verdict): Status {
  // An object that only a finalizer or a grace period keeps has been deleted.
  if (live.metadata.deletionTimestamp) return "missing";
  if (drift.length > 0) return "drifted";
  if (pending.length > 0) return "pending";
  return explained.some(({ unverified }) => unverified) ? "unchecked" : "clean";
}

function sorted<T extends { path: string }>(items: T[]): T[] {
  return items.sort((a, b) => compareText(a.path, b.path));
}
