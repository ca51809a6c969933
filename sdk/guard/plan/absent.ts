import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { mayReplace } from "../../drift/repair/plan";
import { refOfId } from "../../pulumi/hooks";
import { registeredState } from "../../pulumi/urns";
import { sayOnce, withShownName } from "../log";
import { deleted } from "../messages";
import type { Subject } from "../resource";
import { currentMode, currentSettings, perRun } from "../run";
import { LEFT_OPEN, type Marking } from "./annotations";
import { replacement } from "./existing";
import type { Step } from "./registration";
import { mayAwaitSuccessor, unreadStep } from "./without-read";

/**
 * The step for an object that is not there. A new one is simply created. A deleted one gets an update, which the hook
 * stops, or a replacement.
 * @param surely false when it may exist under another name or API version
 */
export function absentStep(subject: Subject, marking: Marking, surely: boolean, withHook: (step: Step) => Step): Step {
  const mode = currentMode();
  if (mode === "warn") {
    warnAtEndIfDeleted(subject);
    return unreadStep(subject, marking);
  }
  // Nothing tells the transform which token the state has, so only chance gives a different one. An update plan would
  // refuse a token that differs between preview and update, unless the preview left it open.
  const planned = pulumi.runtime.isDryRun() && /^(true|1)$/i.test(process.env.PULUMI_EXPERIMENTAL ?? "");
  const token = { [marking.tokenKey]: planned ? LEFT_OPEN : `create-${randomBytes(6).toString("hex")}` };
  const replaces =
    surely && !subject.partial && mode === "repair" && mayReplace(subject.object, currentSettings().allowReplace);
  if (replaces) return replacement(marking, token);
  const deleteBeforeReplace = mayAwaitSuccessor(subject, marking);
  return withHook({ marks: { ...marking.stamp, ...token }, heldMarks: [], deleteBeforeReplace });
}

const absentees = perRun(() => {
  const subjects: Subject[] = [];
  process.once(
    "beforeExit",
    AsyncResource.bind(() => void Promise.allSettled(subjects.map(warnIfDeleted))),
  );
  return subjects;
});

/** With no step planned no hook runs, so only the end of the run tells a deleted object from a new one. */
function warnAtEndIfDeleted(subject: Subject): void {
  absentees().push(subject);
}

async function warnIfDeleted(subject: Subject): Promise<void> {
  const { id } = await registeredState(subject.urn);
  if (typeof id !== "string" || id === "") return;
  const ref = refOfId(subject.object, id);
  const live = await (await subject.cluster())?.get(ref);
  if (live === undefined || live.metadata.deletionTimestamp)
    sayOnce("warn", `drift: ${deleted(withShownName(ref, subject))}`);
}
