import { remembered } from "../../../kube/lookup";
import { valueAt } from "../../../kube/object";
import type { FieldManager } from "../../field-managers";
import { asksToChange } from "../../known/invitations";
import { grantsPrivilege } from "../../known/privileges";
import { isDebugContainer } from "../../known/unsafe-repairs";
import { writeBackOf } from "../../known/write-backs";
import { isMetadata, mayBeHeld, type Question, type Rule } from "../question";
import type { Sign } from "../signs";
import { explained, type Answer } from "../verdict";
import { mayBeAssigned } from "./deployment";

// Differences that are a controller's work: by the table, or by what the cluster shows of the writer.

export const knownController: Rule = {
  id: "known-controller",
  answer(question) {
    const { difference, live, trace, owners, managers, isRecorded, inquiry } = question;
    const row = inquiry.controllers.match(question);
    if (!row || isDebugContainer(difference, live)) return undefined;
    const isUnowned = owners.length === 0 && (isRecorded || (managers.length === 0 && row.needsNoRecord));
    const isOnlyNominallyDeployers = trace === "deployment" && (mayBeAssigned(question) || mayBeHeld(question));
    const excuse = { ...explained("controller", row.reason), controller: row.id };
    return (trace === "foreign" || isUnowned || isOnlyNominallyDeployers) && excuse;
  },
};

export const writtenBack: Rule = {
  id: "written-back",
  answer(question) {
    const writer = rewritersOf(question).find((manager) => question.inquiry.signOf(manager));
    return (
      writer &&
      explained("controller", `${writer.name} wrote it back ${writeBackOf(question.difference, question.live)}`)
    );
  },
};

/** Who may have respelled the place. A removal names nobody, so it may be anyone who has updated the object. */
function rewritersOf(question: Question): FieldManager[] {
  const { author, trace, managers } = question;
  if (!writeBackOf(question.difference, question.live)) return [];
  return author ? [author].filter(mayRewrite) : trace === "none" ? rewritingUpdaters(managers) : [];
}

const mayRewrite = ({ role }: FieldManager): boolean => role === "unknown" || role === "tool";
const rewritingUpdaters = remembered((managers: readonly FieldManager[]) =>
  managers.filter((it) => it.entry.operation === "Update" && !it.entry.subresource && mayRewrite(it)),
);

export const ownController: Rule = { id: "own-controller", answer: (question) => additionBy("own", question) };

export const invitedController: Rule = {
  id: "invited-controller",
  answer(question) {
    const { difference, author, inquiry } = question;
    const sign = author && inquiry.signOf(author);
    const invitations = sign?.invitations ?? [];
    const scales = invitations.length > 0 && author?.entry.subresource === "scale";
    const isItsJob =
      author && (scales || (difference.atomicFrom === Infinity && asksToChange(invitations, difference.path)));
    return isItsJob
      ? explained("controller", `set by ${author.name}, as an annotation or a label asks`)
      : additionBy("invited", question);
  },
};

export const clusterController: Rule = {
  id: "cluster-controller",
  answer(question) {
    const { author, inquiry } = question;
    for (const manager of author ? [author] : rewritersOf(question)) {
      const isOpen = ["name", undefined].includes(inquiry.signOf(manager)?.of);
      if (!isOpen || !["unknown", "script"].includes(manager.role)) continue;
      inquiry.wants.add("controllers");
      inquiry.suspects.add(manager);
    }
    return additionBy("cluster", question);
  },
};

export const addedMetadata: Rule = {
  id: "added-metadata",
  answer({ difference, authors, inquiry }) {
    const { strict } = inquiry.input.policy ?? {};
    const writer = authors.find((each) => each.role === "unknown" && (!strict || inquiry.signOf(each)?.of === "name"));
    const isAddition = difference.change === "added" && isMetadata(difference);
    return isAddition && writer && explained("controller", `added by ${writer.name}`);
  },
};

/** An addition by a controller of this sort. */
function additionBy(sort: Sign["of"], question: Question): Answer | false {
  const { difference, live, author, inquiry } = question;
  const sign = author && inquiry.signOf(author);
  const fillsBlank = difference.change === "changed" && difference.declared === "";
  return (
    author !== undefined &&
    sign?.of === sort &&
    (difference.change === "added" || fillsBlank) &&
    // Anyone's script may leave a note under a company's prefix.
    (sort !== "invited" || author.role !== "script" || isMetadata(difference)) &&
    !inquiry.substitutions.has(difference) &&
    !grantsPrivilege(difference, live) &&
    !mayHideOthersEdit(question, author, sign) &&
    explained("controller", `added by ${author.name}, which ${sign.because}`)
  );
}

const isEmpty = remembered((value: object) => Object.keys(value).length === 0);

/**
 * Whoever rewrites an atomic list owns everyone's changes in it. All that passes there is a default that the object's
 * controller gives to a declared item, and not even that if the table knows its job.
 */
function mayHideOthersEdit({ difference, declared, inquiry }: Question, author: FieldManager, sign: Sign): boolean {
  const { atomicFrom, declaredAt, path } = difference;
  const whole = atomicFrom === Infinity ? undefined : valueAt(declared, declaredAt.slice(0, atomicFrom));
  if (isEmpty(Object(whole))) return false;
  return typeof path.at(-1) !== "string" || sign.of === "cluster" || inquiry.controllers.names(author.name, declared);
}
