import { remembered } from "../../kube/lookup";
import { compare, isInDeclaredAtomicValue, type Difference } from "../compare/compare";
import { isForeign, writersOf, type FieldManager } from "../field-managers";
import { matchAdmissionPlugin } from "../known/admission-plugins";
import type { Evidence, JudgeInput } from "./input";
import { Inquiry } from "./inquiry";
import { pastOf, questionOf, type Question, type Rule } from "./question";
import { knownController } from "./rules/controllers";
import { declarationChanged } from "./rules/declaration";
import { action } from "./rules/harmless";
import { RULES } from "./rules/order";
import type { Answer, Judged, Outcome, Verdict } from "./verdict";

/** An object is judged again for each kind of evidence. */
const differencesIn = remembered(({ declared, live, schema }: JudgeInput) => compare(declared, live, schema));

/** Decides, for each difference between a declaration and a live object, whether it is drift. */
export function judge(input: JudgeInput, evidence: Evidence = {}): Verdict {
  const { declared, live, partial } = input;
  const differences = differencesIn(input);
  const inquiry = new Inquiry(input, evidence, differences);
  const { managers, wants } = inquiry;
  const verdict: Verdict = { declared, live, managers, drift: [], pending: [], explained: [], wants, suspects: [] };
  const file = (judged: Judged): void => {
    if (judged.is === "explained") verdict.explained.push(judged);
    else if (judged.is === "drift") verdict.drift.push(judged);
    else verdict.pending.push(judged);
  };
  differences.forEach((difference) => {
    if (!partial || difference.change !== "added" || isInDeclaredAtomicValue(difference, declared))
      decide(difference, inquiry).forEach(file);
  });
  verdict.suspects = [...inquiry.suspects];
  return verdict;
}

/** A difference with its outcome, and then the edits inside it that this outcome would hide. */
function decide(difference: Difference, inquiry: Inquiry): Judged[] {
  const question = questionOf(difference, inquiry);
  const outcome = outcomeOf(question);
  const judged = Object.assign({ owners: question.owners }, difference, explainedByParts(question, outcome) ?? outcome);
  return difference.parts ? [judged, ...editsInside(question, outcome)] : [judged];
}

function outcomeOf(question: Question): Outcome {
  for (let position = 0; position < RULES.length; position++) {
    const { id, answer } = RULES[position] as Rule;
    const found = answer(question);
    if (!found) continue;
    // The guard keeps a controller's work, which would swallow a change to the program.
    const isOverruled = isControllers(found) && pastOf(question) === "changed";
    return isOverruled
      ? { is: "pending", certain: true, rule: declarationChanged.id }
      : Object.assign({ rule: id }, found);
  }
  throw new Error("The last rule answers every question.");
}

function isControllers(answer: Answer): boolean {
  return answer.is === "explained" ? answer.cause === "controller" : answer.is === "drift" && Boolean(answer.spared);
}

function isIgnored(judged: Judged): judged is Judged<"explained"> {
  return judged.is === "explained" && judged.cause === "rule";
}

/**
 * Setting `securityContext.runAsUser` also adds `securityContext`, so a rule or a table's row for the field must cover
 * its new parent.
 */
function explainedByParts({ difference, inquiry }: Question, outcome: Outcome): Outcome | undefined {
  if (outcome.is !== "drift" || typeof difference.path.at(-1) !== "string") return undefined;
  const parts = difference.parts?.flatMap((part) => decide(part, inquiry)) ?? [];
  const excuses = parts.filter((part) => part.is === "explained");
  const byPath =
    excuses.find(isIgnored) ?? excuses.find(({ rule }) => rule === action.id || rule === knownController.id);
  if (!byPath || excuses.length < parts.length) return undefined;
  const { cause, reason, rule, controller } = byPath;
  return { is: "explained", cause, reason, rule, controller };
}

/** What admission, the deployer or a controller added may since have been edited inside. */
function editsInside(question: Question, outcome: Outcome): Judged[] {
  const { difference, declared, live, managers, author, isRecorded, inquiry } = question;
  const cause = outcome.is === "explained" ? outcome.cause : outcome.is;
  const hasAuthor = isControllers(outcome) && author !== undefined;
  if (!difference.parts || !(hasAuthor || cause === "pending" || cause === "admission")) return [];
  const isOther = (manager: FieldManager): boolean =>
    isForeign(manager) && !(hasAuthor && manager.name === author.name);
  const isTouched = !isRecorded || writersOf(managers, difference).some(isOther);
  if (!isTouched || matchAdmissionPlugin(difference, declared, live, inquiry.related)) return [];
  const isOthers = ({ owners }: Judged): boolean => owners.length > 0 && owners.every(isOther);
  return difference.parts
    .flatMap((part) => decide(part, inquiry))
    .filter((part) => (part.is === "drift" || isIgnored(part)) && (!hasAuthor || isOthers(part)));
}
