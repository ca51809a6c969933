import { remainingAfter } from "../dry-run";
import { hookBehind, mayBeHooks } from "../hook-writes";
import type { Rule } from "../question";
import { explained } from "../verdict";

// Differences that a Helm release makes, though its deployed manifest does not have them.

export const unfinishedRevision: Rule = {
  id: "unfinished-revision",
  answer({ difference, trace, inquiry }) {
    if (trace === "foreign") return undefined;
    const revision = inquiry.input.release?.unfinished.find(
      ({ declared }) => declared && !remainingAfter(declared, inquiry.input)(difference),
    );
    return revision && { ...explained("rule", `it is as in ${revision.description}`), unverified: true };
  },
};

export const releaseHook: Rule = {
  id: "release-hook",
  answer(question) {
    const { author, inquiry } = question;
    const found = hookBehind(question);
    if (found?.is === "certain") return explained("controller", `written by the release's hook ${found.hook.name}`);
    if (author && mayBeHooks(author) && inquiry.input.release?.hooks.length) inquiry.wants.add("hooks");
    return undefined;
  },
};
