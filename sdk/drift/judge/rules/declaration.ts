import { valueAt } from "../../../kube/object";
import { isInDeclaredAtomicValue } from "../../compare/compare";
import { isUnchanged } from "../../history";
import { pastOf, type Question, type Rule } from "../question";
import { explained } from "../verdict";

// Differences that a declaration makes: this one's own change, or another Pulumi resource's fields.

export const declarationChanged: Rule = {
  id: "declaration-changed",
  answer(question) {
    const isChanged =
      pastOf(question) === "changed"
        ? !isContested(question) && !isAsAdmitted(question)
        : isDroppedFromControllersList(question);
    return isChanged && { is: "pending", certain: true };
  },
};

/** Another writer of the same place may write again, so the later rules get to report it. */
function isContested(question: Question): boolean {
  const { difference, authors, inquiry } = question;
  const { partial, history } = inquiry.input;
  const hasOther = authors.some(({ role }) => role !== "person" && role !== "unrecorded");
  return hasOther && !partial && !isControllersList(question) && !history?.isAsImported?.(difference);
}

/**
 * Without a fingerprint, a stored value that admission rewrote looks like one that the program has since changed. A dry
 * run tells them apart, so that a person's edit there is not undone in silence.
 */
function isAsAdmitted({ difference, author, inquiry }: Question): boolean {
  const { stored, history } = inquiry.input;
  if (author?.role !== "person" || difference.change !== "changed" || history?.asAWhole !== undefined) return false;
  inquiry.wants.add("related").add("dry run");
  const admitted = inquiry.afterDryRun(difference)?.declared;
  return admitted !== undefined && admitted !== difference.declared && admitted === valueAt(stored, difference.liveAt);
}

/** What the declaration has dropped from an atomic list looks like an addition by the list's last writer. */
function isDroppedFromControllersList(question: Question): boolean {
  const { difference, inquiry } = question;
  if (difference.change !== "added" || !isControllersList(question)) return false;
  const { declaredAt, path, atomicFrom } = difference;
  const list = { ...difference, declaredAt: declaredAt.slice(0, atomicFrom), path: path.slice(0, atomicFrom) };
  return !isUnchanged(inquiry.pastOf(difference)) && inquiry.pastOf(list) === "changed";
}

function isControllersList({ difference, declared, author, inquiry }: Question): boolean {
  return isInDeclaredAtomicValue(difference, declared) && author !== undefined && inquiry.signOf(author) !== undefined;
}

export const otherResource: Rule = {
  id: "other-resource",
  answer(question) {
    const { difference, owners, trace, inquiry } = question;
    if (trace !== "peer") return undefined;
    const mayBeChanged = difference.change !== "added" && pastOf(question) === "unknown" && !inquiry.input.fromManifest;
    const peer = owners.find(({ role }) => role === "peer");
    return mayBeChanged
      ? { is: "pending", certain: false }
      : explained("peer", `set by another Pulumi resource (${peer?.name})`);
  },
};

export const notDeployed: Rule = {
  id: "not-deployed",
  answer: ({ trace, inquiry }) =>
    trace === "deployment" && { is: "pending", certain: inquiry.evidence.admitted !== undefined },
};
