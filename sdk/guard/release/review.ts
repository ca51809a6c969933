import { adviceOn } from "../../check/advice";
import type { Checked, Checker } from "../../check/checker";
import type { Declaration } from "../../check/declaration";
import { findingOf } from "../../check/results";
import { lossByReplacement } from "../../drift/known/unsafe-repairs";
import { mayReplace } from "../../drift/repair/plan";
import type { ObjectResult } from "../../drift/result";
import type { Release, ReleaseOptions } from "../../helm/release";
import type { StoredRelease } from "../../helm/stored-release";
import { describeRelease } from "../../kube/helm";
import { describeRef, type KubeObject, type ObjectRef } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { describeFinding } from "../../report/finding";
import { loadStackSecrets, reportDrift, sayOnce } from "../log";
import * as messages from "../messages";
import { editsInPlan } from "../plan/annotations";
import { mustReplace } from "../preflight";
import type { CheckedLiveObject } from "../resource";
import { guardRun } from "../run";
import { reasonToLeaveDeleted, reasonToStop } from "../stops";

// Between reading a release and planning for it: says what was found, and what the mode makes of each object.

export interface GuardedRelease {
  release: Release;
  stored: StoredRelease;
  checker: Checker;
  options: ReleaseOptions;
}

/** What the plan has for one object, or for the release itself. */
export interface ReleaseItem {
  ref: ObjectRef;
  shown: unknown;
  /** Why the run must stop, if it must. */
  stop?: string;
  /** The declaration, where a repair may write to its object. */
  object?: KubeObject;
  isMissing?: boolean;
  /** The plan announces that the object is replaced. */
  replaces?: boolean;
  /** The release was deployed by hand, so the object is repaired only once the stack has deployed it again. */
  needsUpgrade?: boolean;
}

export function notChecked(what: string, cause: string): string {
  return `${what} is not checked for drift: ${escapeText(cause)}`;
}

/** Compares a release's objects with the cluster, and warns of all that it finds. */
export async function reviewRelease(guarded: GuardedRelease): Promise<{ items: ReleaseItem[]; checked: Checked[] }> {
  const { release, checker } = guarded;
  const pairs = await Promise.all(release.declarations.map(async (it) => [it, await checker.check(it)] as const));
  const checked = pairs.map(([, each]) => each);
  const results = [release.entry, ...checked.map(({ result }) => result)];
  if (results.some(({ status }) => status !== "clean")) await loadStackSecrets(checker);
  for (const result of release.unchecked) sayOnce("info", notChecked(describeRef(result), result.notices.join(" ")));
  const objects = await Promise.all(pairs.map(([declaration, each]) => reviewObject(declaration, each, guarded)));
  return { items: [reviewEntry(release.entry), ...objects].filter((it) => it !== undefined), checked };
}

function reviewEntry(entry: ObjectResult): ReleaseItem | undefined {
  const { status, drift, notices, error } = entry;
  if (status === "error" || status === "unchecked") return reviewUnread(entry, error ?? notices.join(" "));
  // The engine deletes the dependents of a replaced resource, such as a Namespace, before they are registered.
  if (status === "missing" && guardRun().hasReplaced()) return void sayOnce("info", messages.goneInThisRun(entry));
  for (const finding of drift) sayOnce("warn", `drift in ${describeRef(entry)}: ${describeFinding(finding)}`);
  for (const notice of notices)
    sayOnce("warn", `${status === "missing" ? "drift in " : ""}${describeRef(entry)}: ${escapeText(notice)}`);
  if (status !== "drifted" && status !== "missing") return undefined;
  const stop = `${describeRef(entry)} has drifted, and the mode is "fail". ${messages.WARN_MODE_HINT}`;
  return {
    ref: entry,
    shown: { ...editsInPlan(drift), "(not undone)": escapeText(notices.join(" ")) },
    stop: guardRun().mode() === "fail" ? stop : undefined,
  };
}

/** Pulumi itself reads neither a release's records nor its objects, so only the mode `fail` stops for them. */
function reviewUnread(result: ObjectResult, cause: string): ReleaseItem | undefined {
  const failure = notChecked(describeRef(result), cause);
  if (guardRun().mode() === "fail" && result.status === "error")
    return { ref: result, shown: "not checked", stop: `${failure} ${messages.WARN_MODE_HINT}` };
  return void sayOnce("warn", failure);
}

async function reviewObject(declaration: Declaration, checked: Checked, guarded: GuardedRelease) {
  const { result, verdict, redactor } = checked;
  if (result.error) return reviewUnread(result, redactor.text(result.error));
  if (result.status === "missing") return reviewDeleted(declaration, result, guarded);
  return verdict && reviewLive(declaration, { ...checked, verdict }, guarded);
}

function reviewDeleted(
  { object, origin }: Declaration,
  ref: ObjectRef,
  { release }: GuardedRelease,
): ReleaseItem | undefined {
  const frozen = origin.kind === "release" ? origin.frozen : undefined;
  const settings = guardRun().settings();
  const left = frozen ? ` It is not created again, since ${frozen}.` : "";
  sayOnce("warn", `drift in the release ${describeRelease(release)}: ${messages.deleted(ref)}${left}`);
  if (frozen && settings.mode !== "fail") return afterUpgrade(ref, "deleted", object, release);
  const stop = reasonToLeaveDeleted(ref, settings, messages.repairCommand(release));
  return { ref, shown: "deleted", stop, object, isMissing: true };
}

function afterUpgrade(ref: ObjectRef, drift: unknown, object: KubeObject, { entry }: Release): ReleaseItem | undefined {
  const shown = { "(undone only if this run upgrades the release)": drift };
  return entry.status === "drifted" ? { ref, shown, object, needsUpgrade: true } : undefined;
}

async function reviewLive(
  { object, origin }: Declaration,
  found: CheckedLiveObject,
  { release, stored, checker }: GuardedRelease,
): Promise<ReleaseItem | undefined> {
  const { result: ref, verdict, redactor } = found;
  await reportDrift(verdict.drift, found, checker, release);
  for (const notice of adviceOn(verdict, ref, redactor)) sayOnce("warn", `${describeRef(ref)}: ${escapeText(notice)}`);
  const settings = guardRun().settings();
  const stop = reasonToStop(verdict.drift, found, settings);
  const undone = verdict.drift.filter(({ unrepairable }) => !unrepairable);
  const inPlan = (drift: typeof undone) => editsInPlan(drift.map((judged) => findingOf(judged, redactor)));
  if (stop) return { ref, shown: inPlan(verdict.drift), stop, object };
  if (settings.mode === "warn" || verdict.drift.length === 0) return undefined;
  if (origin.kind === "release" && origin.frozen) return afterUpgrade(ref, inPlan(verdict.drift), object, release);
  if (undone.length === 0) return undefined;

  const shown = inPlan(undone);
  if (!(await mustReplace(found, undone, checker.cluster))) return { ref, shown, object };
  const [spared, loss] = [verdict.drift.filter((judged) => judged.spared), lossByReplacement(verdict.live)];
  const refusal = [
    stored.protect && messages.replacementOfProtected(ref),
    spared.length > 0 && messages.replacementUndoesController(spared, found),
    !mayReplace(ref, settings.allowReplace) && messages.replacementNotAllowed(ref, loss),
  ].find(Boolean);
  if (refusal) return { ref, shown, stop: refusal, object };
  sayOnce("warn", messages.replacedToRepair(ref, loss));
  return { ref, shown: { ...shown, "(replaced)": "deleted, and created again" }, object, replaces: true };
}
