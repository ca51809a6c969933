import { releaseMarkedOn } from "../../../kube/helm";
import { LocationIndex } from "../../../kube/location-index";
import { remembered } from "../../../kube/lookup";
import { PULUMI_HELM_MANAGER } from "../../../kube/pulumi-provider";
import { compare } from "../../compare/compare";
import { remainingAfter } from "../dry-run";
import { hookBehind, mayBeHooks } from "../hook-writes";
import type { JudgeInput } from "../input";
import type { Rule } from "../question";
import { explained, type Judged } from "../verdict";

// Differences that a Helm release makes though its deployed manifest lacks them, and those between it and a Patch.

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

/** An upgrade resets a Patch's field to the chart's value, and an object that is created again has none of the Patch. */
export const lostPatch: Rule = {
  id: "lost-patch",
  answer({ live, owners, managers, trace, inquiry }) {
    const { partial, stored, roles } = inquiry.input;
    if (!partial || trace === "foreign" || !releaseMarkedOn(live)) return undefined;
    const isReset = owners.length > 0 && owners.every(({ name }) => name.startsWith(PULUMI_HELM_MANAGER));
    const isNew = stored && stored.metadata.uid !== live.metadata.uid;
    const isApplied = managers.some(({ name }) => name === roles?.fieldManager);
    return (isReset || (isNew && !isApplied)) && { is: "pending", certain: true };
  },
};

export function isLostPatch({ rule }: Judged): boolean {
  return rule === lostPatch.id;
}

const patchedPlaces = remembered(({ release, live, schema }: JudgeInput) => {
  const differences = (release?.patches ?? []).flatMap((patch) => compare(patch, live, schema));
  return new LocationIndex(
    differences.filter(({ change }) => change === "changed"),
    ({ liveAt }) => liveAt,
  );
});

/** The Patch reports an edit of its field. A repair here would put the chart's value there, and roll that out. */
export const patchedField: Rule = {
  id: "patched-field",
  answer({ difference, trace, inquiry }) {
    const isPatched = trace === "foreign" && patchedPlaces(inquiry.input).hasOverlapping(difference.liveAt);
    return isPatched && explained("peer", "a Patch resource of the stack declares it");
  },
};
