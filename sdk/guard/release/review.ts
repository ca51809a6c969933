import * as pulumi from "@pulumi/pulumi";
import { adviceOn } from "../../check/advice";
import type { Checked, Checker } from "../../check/checker";
import type { Declaration } from "../../check/declaration";
import { findingOf } from "../../check/results";
import type { ObjectResult } from "../../drift/result";
import { lossByReplacement } from "../../drift/known/unsafe-repairs";
import { mayReplace } from "../../drift/repair/plan";
import { identityOf } from "../../helm/manifest";
import type { Release, ReleaseOptions } from "../../helm/release";
import type { StoredRelease } from "../../helm/stored-release";
import { describeRelease } from "../../kube/helm";
import { describeRef, type ObjectRef } from "../../kube/object";
import type { Handler } from "../../pulumi/hooks";
import { escapeText } from "../../report/escape";
import { describeFinding } from "../../report/finding";
import { stopHandler } from "../hooks/stop";
import { loadStackSecrets, reportDrift, sayOnce } from "../log";
import * as messages from "../messages";
import { editsInPlan } from "../plan/annotations";
import { mustReplace } from "../preflight";
import type { CheckedLiveObject } from "../resource";
import { guardRun } from "../run";
import { repairHandler } from "./repair";
import { warningOfResets } from "./resets";
import type { ReleaseStep } from "./stash";

// Between reading a release and planning its repair: says what was found, and decides what the mode makes of it.

export interface ReleaseReview {
  /** Absent if there is nothing to plan. */
  step?: ReleaseStep;
  /** Runs if the program upgrades the release. */
  beforeUpgrade?: Handler;
}

export interface GuardedRelease {
  release: Release;
  stored: StoredRelease;
  checker: Checker;
  options: ReleaseOptions;
}

/** What the plan has for one object, or for the release itself. */
interface Item {
  ref: ObjectRef;
  shown: unknown;
  stop?: string;
  repair?: { identity: string; replaces: boolean };
}

export function notChecked(what: string, cause: string): string {
  return `${what} is not checked for drift: ${escapeText(cause)}`;
}

export function stopFor(ref: ObjectRef, reason: string): ReleaseReview {
  return stopping([[describeRef(ref), "not checked"]], reason);
}

/** An upgrade would overwrite some of the edits, so it is refused too. */
function stopping(drift: ReleaseStep["drift"], reason: string): ReleaseReview {
  return { step: { drift, handler: stopHandler(reason) }, beforeUpgrade: stopHandler(reason) };
}

/** Warns of all that was found, and says what the plan needs. */
export async function reviewRelease(guarded: GuardedRelease): Promise<ReleaseReview> {
  const { release, checker } = guarded;
  const checked = new Map(
    await Promise.all(release.declarations.map(async (it) => [it, await checker.check(it)] as const)),
  );
  const results = [release.entry, ...[...checked.values()].map(({ result }) => result)];
  if (results.some(({ status }) => status !== "clean")) await loadStackSecrets(checker);
  for (const result of release.unchecked) sayOnce("info", notChecked(describeRef(result), result.notices.join(" ")));
  const objects = await Promise.all(
    [...checked].map(([declaration, found]) => reviewObject(declaration, found, guarded)),
  );
  const items = [reviewEntry(release.entry), ...objects].filter((item) => item !== undefined);
  const drift = items.map(({ ref, shown }): [string, unknown] => [escapeText(describeRef(ref)), shown]);
  const stops = items.flatMap(({ stop }) => stop ?? []);
  if (stops.length > 0) return stopping(drift, stops.join("\n"));

  const beforeUpgrade = warningOfResets([...checked.values()], checker);
  if (items.length === 0 || guardRun().mode() === "warn") return { beforeUpgrade };
  const repairs = new Map(items.flatMap(({ repair }) => (repair ? [[repair.identity, repair.replaces] as const] : [])));
  const handler = repairs.size > 0 ? repairHandler(guarded, repairs) : undefined;
  // A repair follows an upgrade, so that an edit which the program has taken over is not undone for a moment. But the
  // drift may be why the last upgrade failed.
  const isFirst = handler !== undefined && release.newest?.status === "failed";
  return { step: { drift, handler, isFirst }, beforeUpgrade };
}

function reviewEntry(entry: ObjectResult): Item | undefined {
  const { status, drift, notices, error } = entry;
  if (status === "error" || status === "unchecked") return reviewUnread(entry, error ?? notices.join(" "));
  // The engine deletes the dependents of a replaced resource, such as a Namespace, before they are registered.
  if (status === "missing" && guardRun().replaces && !pulumi.runtime.isDryRun())
    return void sayOnce("info", messages.goneInThisRun(entry));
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
function reviewUnread(result: ObjectResult, cause: string): Item | undefined {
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

function reviewDeleted({ object, origin }: Declaration, ref: ObjectRef, { release }: GuardedRelease): Item | undefined {
  const frozen = origin.kind === "release" ? origin.frozen : undefined;
  const settings = guardRun().settings();
  const left = frozen ? ` It is not created again, since ${frozen}.` : "";
  sayOnce("warn", `drift in the release ${describeRelease(release)}: ${messages.deleted(ref)}${left}`);
  if (frozen && settings.mode !== "fail") return undefined;
  const stop = messages.reasonToLeaveDeleted(ref, settings, messages.repairCommand(release));
  return { ref, shown: "deleted", stop, repair: { identity: identityOf(object), replaces: false } };
}

async function reviewLive(
  { object }: Declaration,
  found: CheckedLiveObject,
  { release, stored, checker }: GuardedRelease,
): Promise<Item | undefined> {
  const { result: ref, verdict, redactor } = found;
  await reportDrift(verdict.drift, found, checker, release);
  for (const notice of adviceOn(verdict, ref, redactor)) sayOnce("warn", `${describeRef(ref)}: ${escapeText(notice)}`);
  const settings = guardRun().settings();
  const stop = messages.reasonToStop(verdict.drift, found, settings);
  const undone = verdict.drift.filter(({ unrepairable }) => !unrepairable);
  const shown = editsInPlan((stop ? verdict.drift : undone).map((judged) => findingOf(judged, redactor)));
  if (stop) return { ref, shown, stop };
  if (undone.length === 0 || settings.mode === "warn") return undefined;

  const repair = { identity: identityOf(object), replaces: await mustReplace(found, undone, checker.cluster) };
  if (!repair.replaces) return { ref, shown, repair };
  const [spared, loss] = [verdict.drift.filter((judged) => judged.spared), lossByReplacement(verdict.live)];
  const refusal = [
    stored.protect && messages.replacementOfProtected(ref),
    spared.length > 0 && messages.replacementUndoesController(spared, found),
    !mayReplace(ref, settings.allowReplace) && messages.replacementNotAllowed(ref, loss),
  ].find(Boolean);
  if (refusal) return { ref, shown, stop: refusal };
  sayOnce("warn", [`${describeRef(ref)} is replaced to repair it.`, loss ?? []].flat().join(" "));
  return { ref, shown: { ...shown, "(replaced)": "deleted, and created again" }, repair };
}
