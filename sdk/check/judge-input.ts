import { PULUMI_MANAGERS } from "../drift/field-managers";
import { rulesFor, rulesFromIgnoreChanges } from "../drift/ignore-rules";
import type { JudgeInput } from "../drift/judge/input";
import { historyFrom, recordedFingerprint } from "../drift/stored/fingerprint";
import { refOf, type KubeObject } from "../kube/object";
import type { Schema } from "../kube/schema";
import type { CheckerOptions, Declaration } from "./checker";

/** What the judge needs to know of a normalized declaration and its live object. */
export function judgeInputFor(declaration: Declaration, live: KubeObject, schema: Schema, options: CheckerOptions): JudgeInput {
  const { object: declared, secrets = [], deployed, program, partial } = declaration;
  const recorded = program && recordedFingerprint(live, program.fingerprintKey);
  const { policy, today, deployers } = options;
  const byPulumi = deployed ?? program;
  return {
    declared,
    live,
    schema,
    partial,
    roles: {
      deployers: byPulumi ? [...PULUMI_MANAGERS, ...(deployers ?? [])] : deployers,
      fieldManager: deployed?.fieldManager ?? recorded?.fieldManager,
      personTools: policy.personTools,
    },
    history: deployed ? () => "same" : historyFrom(recorded?.fingerprint, declared, secrets, declaration.ignoreChanges),
    rules: rulesFor(refOf(declared), policy.ignore ?? [], today),
    ignoreChanges: rulesFromIgnoreChanges(declaration.ignoreChanges ?? []),
    fromManifest: !byPulumi,
    stored: deployed?.outputs,
  };
}
