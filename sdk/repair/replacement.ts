import type { Declaration } from "../check/declaration";
import type { Verdict } from "../drift/judge/verdict";
import { lossByReplacement } from "../drift/known/unsafe-repairs";
import { mayReplace, type RepairPlan } from "../drift/repair/plan";
import { isPod } from "../kube/kinds";

/** An object whose drift can only be undone by deleting it and creating it again. */
export interface Replacement {
  declaration: Declaration;
  verdict: Verdict;
  plan: RepairPlan;
  /** The kinds that may be replaced beside Pod. Without it, nothing may be. */
  replaceable?: readonly string[];
  /** The masked paths of the edits that the user has not chosen to undo, if there are any. */
  unselectedPaths?: string;
}

/** The first that answers decides. */
const REFUSALS: Record<string, (replacement: Replacement) => string | false | undefined> = {
  onlyPatched: ({ declaration }) => declaration.partial && "it needs replacing, and the stack only patches it.",

  protected: ({ declaration: { origin } }) =>
    "protect" in origin && origin.protect && "it needs replacing, and the stack protects it.",

  undoesUnselected: ({ unselectedPaths }) =>
    unselectedPaths !== undefined && `it needs replacing, which would also undo ${unselectedPaths}. Select that too.`,

  undoesControllers: ({ plan }) =>
    plan.left.some(({ spared }) => spared) &&
    "it needs replacing, which would also undo what may be a controller's changes.",

  notAllowed: ({ verdict: { declared, live }, replaceable }) => {
    if (replaceable && mayReplace(declared, replaceable)) return false;
    const flag = isPod(declared) ? "--allow-replace" : `--allow-replace=${declared.kind}`;
    const advice = `the drift cannot be undone in place. To delete it and create it again, add ${flag}.`;
    return [advice, lossByReplacement(live)].filter(Boolean).join(" ");
  },
};

export function refusalToReplace(replacement: Replacement): string | undefined {
  return Object.values(REFUSALS).flatMap((refuse) => refuse(replacement) || [])[0];
}

/** What a replacement does beside undoing the drift. */
export function effectsOfReplacing({ live, pending, explained }: Verdict): string | undefined {
  const effects = [
    lossByReplacement(live),
    pending.length > 0 && "That also deploys its pending changes.",
    explained.some(({ cause }) => cause === "rule") && "Its ignored differences are lost.",
  ];
  return effects.filter(Boolean).join(" ") || undefined;
}
