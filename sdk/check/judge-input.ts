import { PULUMI_MANAGERS } from "../drift/field-managers";
import { rulesFor, rulesFromIgnoreChanges } from "../drift/ignore-rules";
import type { Case } from "../drift/judge/input";
import { historyFrom, recordedFingerprint } from "../drift/stored/fingerprint";
import { refOf, type KubeObject } from "../kube/object";
import type { Shape } from "../kube/schema";
import type { CheckerOptions, Declaration } from "./checker";

/** What the judge needs to know of a normalized declaration and its live object. */
export function judgeInputFor(declaration: Declaration, live: KubeObject, shape: Shape, options: CheckerOptions): Case {
  const { object: declared, secrets = [], deployed, program, partial } = declaration;
  const record = program && recordedFingerprint(live, program.fingerprintKey);
  const { policy, today, deployers } = options;
  const byPulumi = deployed ?? program;
  return {
    declared,
    live,
    shape,
    partial,
    trust: {
      deployers: byPulumi ? [...PULUMI_MANAGERS, ...(deployers ?? [])] : deployers,
      fieldManager: deployed?.fieldManager ?? record?.fieldManager,
      personTools: policy.personTools,
    },
    history: deployed ? () => "same" : historyFrom(record?.fingerprint, declared, secrets, declaration.ignoreChanges),
    rules: rulesFor(refOf(declared), policy.ignore ?? [], today),
    ignoreChanges: rulesFromIgnoreChanges(declaration.ignoreChanges ?? []),
    fromManifest: !byPulumi,
    stored: deployed?.outputs,
  };
}
