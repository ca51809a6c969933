import { mayReplace } from "../../drift/repair/plan";
import { field } from "../../kube/object";
import { unknownStatusFor } from "../provider/previews";
import { planDeleted } from "./deleted";
import { withoutChanges, type Sorted } from "./differences";
import { isReplacedByProgram, planReplaced } from "./replaced";
import type { DryRunAnswers, Plan, Situation } from "./situation";
import { planStopped } from "./stopped";
import { planUnchanged } from "./unchanged";
import { planUpdated } from "./updated";

interface Rule {
  name: string;
  applies(situation: Situation, sorted: Sorted, answers: DryRunAnswers): boolean;
  plan(situation: Situation, sorted: Sorted, answers: DryRunAnswers): Plan;
}

/** The first that applies plans the resource. */
const RULES: Rule[] = [
  {
    name: "only a new object repairs the drift",
    applies: (_, __, it) => it.needsNewObject === true,
    plan: planReplaced,
  },
  {
    name: "a change to the program replaces the object",
    applies: (situation, sorted, { inPlace = [] }) => isReplacedByProgram(situation, withoutChanges(sorted, inPlace)),
    plan: planReplaced,
  },
  {
    name: "the object was deleted",
    applies: ({ object, settings }) => object === "deleted" && settings.mode !== "warn",
    plan: planDeleted,
  },
  { name: "there is drift to undo", applies: (_, { undone }) => undone.length > 0, plan: planUpdated },
  { name: "the program has changed", applies: hasProgramChanged, plan: planUpdated },
];

/** The plan for a resource that the stack has. */
export function planStored(situation: Situation, sorted: Sorted, answers: DryRunAnswers = {}): Plan {
  const rule = RULES.find(({ applies }) => applies(situation, sorted, answers));
  return forAnyReplacement(situation, (rule?.plan ?? planUnchanged)(situation, sorted, answers));
}

/** The plan for a resource at which the run must stop. */
export function planStop(situation: Situation, sorted: Sorted): Plan {
  return forAnyReplacement(situation, planStopped(situation, sorted));
}

function hasProgramChanged({ program, stored, history }: Situation, { changing }: Sorted): boolean {
  // Such a resource deploys nothing, so a fingerprint that it has imported says nothing of it.
  const ignored = ["apiVersion", "kind", ...program.ignoreChanges];
  const ignoresAll =
    ignored.includes("*") ||
    Object.keys(program.declared).every((key) => ignored.includes(key) || field(program.declared, key) == null);
  return (
    changing.length > 0 ||
    (history.asAWhole === "changed" && !ignoresAll) ||
    program.declared.apiVersion !== stored.inputs.apiVersion
  );
}

/** Pulumi may replace an object in any run: for `--replace`, along with another, or to finish one that was interrupted. */
function forAnyReplacement({ program, settings, object }: Situation, plan: Plan): Plan {
  const { declared, partial } = program;
  const status = unknownStatusFor(declared, partial);
  // Unless it is told to delete first, the engine creates the new object and then deletes its name.
  const hasFixedName = Boolean(declared.metadata.name) && !partial;
  const deleteBeforeReplace = hasFixedName && (object === "deleted" || mayReplace(declared, settings.allowReplace));
  return {
    ...plan,
    ignored: [...(plan.ignored ?? []), ...status.ignored],
    previewInputs: { ...plan.previewInputs, ...status.inputs },
    deleteBeforeReplace,
  };
}
