import { judgeInputFor } from "../../../sdk/check/judge-input";
import { normalize } from "../../../sdk/drift/declaration";
import { judge } from "../../../sdk/drift/judge/judge";
import type { Mode } from "../../../sdk/drift/settings";
import { sortDifferences } from "../../../sdk/guard/plan/differences";
import { planStored } from "../../../sdk/guard/plan/plan";
import { applyPlan } from "../../../sdk/guard/plan/registration";
import type { Situation } from "../../../sdk/guard/plan/situation";
import { withValueAt, type KubeObject } from "../../../sdk/kube/object";
import { Redactor } from "../../../sdk/secrets/redactor";
import { DEPLOYER, type Shape, type Specimen } from "./shapes";
import type { Measure } from "./stages";

/** The stack has the specimen as it was deployed. */
function situationOf(specimen: Specimen, program: KubeObject, live: KubeObject, mode: Mode): Situation {
  const { schema } = specimen;
  const { declared, secrets } = normalize(program, specimen.secrets);
  const stored = { inputs: specimen.declared, outputs: specimen.deployed, fieldManager: DEPLOYER };
  const fingerprinted = { declared, secrets, ignoreChanges: [] };
  const origin = { kind: "program" as const, last: { stored, fingerprinted } };
  const input = judgeInputFor({ object: declared, origin, secrets }, live, schema, { policy: {}, today: "2030-01-01" });
  return {
    program: { ...fingerprinted, identity: "test", fingerprinted, partial: false, replaceOnChanges: [] },
    stored,
    object: "there",
    verdict: judge(input),
    history: input.history!,
    redactor: new Redactor(declared, secrets, [live]),
    settings: { mode, mutableKinds: ["ConfigMap", "Secret"], savesPlan: false },
  };
}

const relabelled = (object: KubeObject) => withValueAt(object, ["metadata", "labels", "release"], "2");

const STORIES: Record<string, (specimen: Specimen) => Situation> = {
  "the program makes the changes": (it) => situationOf(it, it.live, it.deployed, "repair"),
  "they are repaired": (it) => situationOf(it, it.declared, it.live, "repair"),
  "they are kept": (it) => situationOf(it, it.declared, it.live, "warn"),
  "they are kept through an update": (it) => situationOf(it, relabelled(it.declared), it.live, "warn"),
};

/** One collection of each form, since planning needs four more verdicts. */
export const PLANNED: Shape[0][] = ["a CRD", "a map", "a keyed list", "a list of texts"];

/** What a guarded preview does between the verdict and the registration. */
export function runPlans(specimen: Specimen, measure: Measure): void {
  for (const [story, situationFor] of Object.entries(STORIES)) {
    const situation = measure(`judge a program: ${story}`, () => situationFor(specimen));
    const { declared, secrets } = situation.program;
    const plan = measure(`plan: ${story}`, () => planStored(situation, sortDifferences(situation)));
    const registration = { object: declared, secrets: [...secrets], opts: {} };
    measure(`register: ${story}`, () => applyPlan(registration, plan, { isPreview: true }));
  }
}
