import { matchesAnyGlob } from "../../../kube/glob";
import { overlapsAny } from "../../../kube/locations";
import { ROUNDED } from "../../compare/compare";
import { UNRECORDED } from "../../field-managers";
import { jobOf } from "../../known/targeting";
import { unrepairable } from "../../known/unsafe-repairs";
import { hookBehind } from "../hook-writes";
import { isMetadata, type Question, type Rule } from "../question";
import type { Answer, Drift } from "../verdict";

// What nothing has explained is drift. These rules say whose, and with that what may be done about it.

function driftBy(id: string, applies: (question: Question) => boolean): Rule {
  return { id, answer: (question) => applies(question) && driftOf(question) };
}

export const byPerson = driftBy("person", ({ author }) => author?.role === "person");
export const byDeployTool = driftBy("deploy-tool", ({ author }) => author?.role === "tool");
export const byController = driftBy("beyond-its-job", ({ author, inquiry }) => {
  const sign = author && inquiry.signOf(author);
  return sign !== undefined && (sign.of !== "name" || author?.role !== "script");
});
export const byScript = driftBy("script", ({ author }) => author?.role === "script");
export const byUnknown = driftBy("unknown-writer", ({ author }) => author !== undefined);
export const byNobody = driftBy("unrecorded", () => true);

function driftOf(question: Question): Answer {
  const { difference, author, authors, trace, inquiry } = question;
  const { change } = difference;
  const leavesNoOwner = change !== "added" && authors.length === 0 && (change !== "changed" || inquiry.hasDeployer);
  const unsafe = unsafeToRepair(question);
  const spared = unsafe === undefined ? sparing(question) : undefined;
  return {
    is: "drift",
    manager: author,
    maybePending: leavesNoOwner && trace !== "scale" && inquiry.pastOf(difference) === "unknown",
    expected: change === "added" ? inquiry.afterDryRun(difference)?.declared : undefined,
    unrepairable: unsafe ?? spared?.why,
    spared: spared?.as,
    note: UNREAD.flatMap((note) => note(question) || []).join("; ") || undefined,
  };
}

function unsafeToRepair(question: Question): string | undefined {
  const { difference, inquiry } = question;
  if (inquiry.input.release?.frozen) return inquiry.input.release.frozen;
  if (inquiry.input.withheld && overlapsAny(difference.declaredAt, inquiry.input.withheld))
    return "the state does not have the declared value, so only pulumi up repairs it";
  if (difference.equivalence === ROUNDED)
    return "the change is in digits that are rounded away, so it must be undone by hand";
  if (inquiry.providerCannotUpdate())
    return "the provider cannot update an object that has two list items with one key, so use plumbline repair";
  return unrepairable(difference, question, inquiry.related);
}

/** Why drift is left alone until `repairWriters` names its writer, if it is. */
function sparing(question: Question): { as: Drift["spared"]; why: string } | undefined {
  const { difference, author, trace, inquiry } = question;
  const isAsked = matchesAnyGlob([inquiry.input.policy?.repairWriters ?? []].flat(), author?.name ?? UNRECORDED);
  const isScaling = trace === "scale" || author?.entry.subresource === "scale";
  const isCommonWork = isScaling || (difference.change === "added" && isMetadata(difference));
  const doubts = isAsked ? [] : author?.role === "person" ? [mayBeHook] : [mayBeHook, ...DOUBTS];
  const doubt = doubts.map((it) => it(question, isCommonWork)).find(Boolean);
  // Scaling with no writer, as to zero, may be a person's, so the mode `fail` stops for it.
  const as = isCommonWork && author ? "common work" : "controller";
  return doubt ? { as, why: `${doubt}, so this is not undone unasked` } : undefined;
}

function mayBeHook(question: Question): string | undefined {
  const found = hookBehind(question);
  return found && `the release's hook ${found.hook.name} may have written it`;
}

/** The reasons to think that a repair would undo a controller's work. */
const DOUBTS: ((question: Question, isCommonWork: boolean) => string | false | undefined)[] = [
  ({ author, inquiry }) => author && inquiry.signOf(author) && `${author.name} ${inquiry.signOf(author)?.because}`,
  ({ author, inquiry }, isCommonWork) =>
    author && isCommonWork && inquiry.input.isInUpdate && `${author.name} may be a controller`,
  // An update stops for such a writer anyway.
  ({ author, inquiry: { input, evidence, suspects } }) =>
    author &&
    !input.isInUpdate &&
    suspects.has(author) &&
    evidence.controllers?.lacksLeases &&
    "the evidence is incomplete",
  ({ trace, inquiry: { evidence } }) =>
    trace === "scale" && evidence.related && !evidence.related.autoscalers && "the evidence is incomplete",
];

/** The evidence that could not be read, where it might have changed the outcome. */
const UNREAD: ((question: Question) => string | false | undefined)[] = [
  ({ difference: { change, atomicFrom }, author, inquiry: { evidence, hasDeployer } }) =>
    evidence.noDryRun !== undefined &&
    author?.role !== "person" &&
    (change === "added" || atomicFrom !== Infinity || !hasDeployer) &&
    `a dry run might have explained it, but ${evidence.noDryRun}`,
  // A person's tool owns only what it wrote, but for the rest of an atomic list, or of an object that it made from a copy.
  ({ difference: { change, atomicFrom }, author, inquiry }) =>
    inquiry.evidence.noDryRun !== undefined &&
    author?.role === "person" &&
    change === "added" &&
    (atomicFrom !== Infinity || (inquiry.mayHaveCopied(author) && /replace|create/.test(author.name))) &&
    `what admission adds could not be told apart here: ${inquiry.evidence.noDryRun}`,
  ({ difference, live, authors, author, inquiry: { related, evidence, wants } }) => {
    const job = author?.role === "person" ? undefined : jobOf(difference, live, authors);
    const lacksAutoscalers = job === "replicas" && evidence.related && related.autoscalers === undefined;
    const unread = lacksAutoscalers ? "autoscalers" : job && wants.has("targeting") && evidence.targeting?.unread;
    return unread && `another object may ask for this, but ${unread} could not be listed`;
  },
  ({ author, inquiry }) =>
    author !== undefined &&
    inquiry.suspects.has(author) &&
    !inquiry.signOf(author) &&
    inquiry.evidence.controllers?.unread !== undefined &&
    `${author.name} may be a controller, but ${inquiry.evidence.controllers.unread} could not be listed`,
];
