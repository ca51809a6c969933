import { isDeepStrictEqual } from "node:util";
import { isPod } from "../../../kube/kinds";
import { listAt, valueAt } from "../../../kube/object";
import { DEFAULT } from "../../compare/compare";
import { isUnchanged } from "../../history";
import { matchAdmissionPlugin } from "../../known/admission-plugins";
import { DEPLOYERS_LABELS } from "../../known/bookkeeping";
import { SERVER_ASSIGNED } from "../../known/server-assigned";
import { isCopiedNodeName, isReappliedExport, isReappliedNodeName } from "../attribution";
import { admissionReason, isAsStored, wasAdmitted } from "../dry-run";
import type { Question, Rule } from "../question";
import { explained } from "../verdict";

// Differences that came with a deployment: from the server, from admission, or from a deploy tool.

export const serverAssigned: Rule = {
  id: "server-assigned",
  answer(question) {
    const { difference, live, author, trace, inquiry } = question;
    if (!(trace === "deployment" ? mayBeAssigned(question) : mayBeCopied(question))) return undefined;
    const row = SERVER_ASSIGNED.match({ ...question, authors: [] });
    if (row) return explained("controller", row.reason);
    const isScheduled = trace !== "deployment" && isCopiedNodeName(difference, author, live, inquiry.related);
    return isScheduled && explained("controller", "the scheduler");
  },
};

/** Whether the cluster may have filled a place that the deployer owns, or that nobody does. */
export function mayBeAssigned({ difference, declared, live, owners, inquiry }: Question): boolean {
  // Whoever applies `clusterIP: ""` owns the address that is then allocated.
  const isOpen = owners.length === 0 || valueAt(declared, difference.declaredAt) !== undefined;
  const wasNeverDeclared = (): boolean => !inquiry.input.history || isUnchanged(inquiry.pastOf(difference));
  return difference.change === "added" && (isOpen || (isReappliedNodeName(difference, live) && wasNeverDeclared()));
}

/** Whoever re-creates an object from a copy becomes the owner of all that the cluster had added to the original. */
function mayBeCopied({ difference, live, author, inquiry }: Question): boolean {
  return !author || inquiry.mayHaveCopied(author) || isReappliedExport(difference, author, live);
}

export const deployToolsMark: Rule = {
  id: "deploy-tool-mark",
  answer(question) {
    const { author, trace, inquiry } = question;
    const isTools = author?.role === "tool" || (trace === "deployment" && inquiry.input.fromManifest);
    const row = isTools ? DEPLOYERS_LABELS.match(question) : undefined;
    return row && explained(author ? "controller" : "bookkeeping", row.reason);
  },
};

export const admitted: Rule = {
  id: "admitted",
  answer(question) {
    const { difference, declared, live, owners, trace, inquiry } = question;
    const isInjected = owners.length === 0 && difference.change === "added";
    if (trace !== "deployment" || !(isInjected || isOfLastDeployment(question))) return undefined;
    const plugin = matchAdmissionPlugin(difference, declared, live, inquiry.related);
    return explained("admission", plugin ?? admissionReason(difference, live));
  },
};

/** Whether the server answered this very declaration so. If not, an update that the state missed may have written it. */
function isOfLastDeployment(question: Question): boolean {
  const { difference, inquiry } = question;
  const { input } = inquiry;
  const isAnswer =
    isUnchanged(inquiry.pastOf(difference)) && (input.hasStoredFingerprint || isAsStored(difference, input));
  return isAnswer && !wasSentByPulumi(question);
}

/**
 * Whether the stored inputs have this difference, and a dry run shows that admission does not make it. Pulumi has then
 * sent it itself, as it does for an ignored field, and for a kept edit that `--replace` copies into the new object.
 */
function wasSentByPulumi({ difference, declared, live, trace, inquiry }: Question): boolean {
  const { change, declaredAt, liveAt } = difference;
  // A Pod would be replaced if its webhook had only changed since.
  const isInList = typeof liveAt.at(-1) === "number" && !isPod(live);
  if (trace !== "deployment" || !(change === "changed" || isInList) || inquiry.pastOf(difference) !== "recorded")
    return false;

  inquiry.wants.add("related").add("dry run");
  const remaining = inquiry.afterDryRun(difference);
  if (change === "changed") return isDeepStrictEqual(remaining?.declared, difference.declared);
  const admittedList = listAt(inquiry.evidence.admitted, ...liveAt.slice(0, -1));
  return remaining !== undefined && admittedList.length === listAt(declared, ...declaredAt.slice(0, -1)).length;
}

export const admissionPlugin: Rule = {
  id: "admission-plugin",
  answer({ difference, declared, live, inquiry }) {
    const reason = matchAdmissionPlugin(difference, declared, live, inquiry.related);
    return reason !== undefined && explained("admission", reason);
  },
};

export const admittedBefore: Rule = {
  id: "admitted-before",
  answer(question) {
    const { difference, inquiry } = question;
    return (
      inquiry.input.stored &&
      isUnchanged(inquiry.pastOf(difference)) &&
      wasAdmitted(difference, inquiry.input) &&
      !wasSentByPulumi(question) &&
      explained("admission", "admitted so when it was deployed")
    );
  },
};

export const pruned: Rule = {
  id: "pruned",
  // In a program, a new field may be waiting for a CRD that the same run updates.
  answer: ({ difference, inquiry }) =>
    difference.notInSchema &&
    (inquiry.input.fromManifest || isUnchanged(inquiry.pastOf(difference))) &&
    explained("admission", "the server has no such field, and drops it"),
};

export const dryRun: Rule = {
  id: "dry-run",
  answer({ difference, live, trace, inquiry }) {
    // A dry run's object is compared in the same way, so it cannot speak for two values that look alike.
    if (difference.equivalence && difference.equivalence !== DEFAULT && difference.change !== "removed") return false;
    inquiry.wants.add("related").add("dry run");
    const remaining = inquiry.afterDryRun(difference);
    // Admission pins the tag to a digest now as then, and the tag has moved since.
    const isPinned = (image: unknown): boolean => String(image).startsWith(`${String(difference.declared)}@sha256:`);
    const isReproduced = !remaining || (trace === "deployment" && [remaining.declared, remaining.live].every(isPinned));
    return inquiry.evidence.admitted && isReproduced && explained("admission", admissionReason(difference, live));
  },
};
