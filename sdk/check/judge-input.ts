import { normalize } from "../drift/declaration";
import type { ManagerRoles } from "../drift/field-managers";
import { rulesFor, rulesFromIgnoreChanges } from "../drift/ignore-rules";
import type { JudgeInput } from "../drift/judge/input";
import type { DriftPolicy } from "../drift/settings";
import { historyFrom, recordedFingerprint } from "../drift/stored/fingerprint";
import { refOf, type KubeObject } from "../kube/object";
import { PULUMI_MANAGERS } from "../kube/pulumi-provider";
import type { Schema } from "../kube/schema";
import type { Declaration } from "./declaration";

export interface JudgeOptions {
  policy: DriftPolicy;
  /** The date in UTC as `YYYY-MM-DD`, for rules that expire. */
  today: string;
  /**
   * Field managers that deploy.
   * @default Pulumi for a stack or a program; for a manifest, the known tool that owns most of it
   */
  deployers?: readonly string[];
}

export function today(): string {
  return new Date().toISOString().slice(0, "YYYY-MM-DD".length);
}

/** What the judge needs to know of a normalized declaration and its live object. */
export function judgeInputFor(
  declaration: Declaration,
  live: KubeObject,
  schema: Schema,
  options: JudgeOptions,
): JudgeInput {
  const { object: declared, origin, secrets = [], partial, ignoreChanges = [] } = declaration;
  const { policy, deployers } = options;
  const { personTools } = policy;
  const input = {
    declared,
    live,
    schema,
    partial,
    rules: rulesFor(refOf(declared), policy.ignore ?? [], options.today),
    ignoreChanges: rulesFromIgnoreChanges(ignoreChanges),
  };
  const pulumiRoles = (fieldManager: string | undefined): ManagerRoles => ({
    deployers: [...PULUMI_MANAGERS, ...(deployers ?? [])],
    fieldManager,
    personTools,
  });
  switch (origin.kind) {
    case "stack":
      return { ...input, roles: pulumiRoles(origin.fieldManager), history: () => "same", stored: origin.outputs };
    case "program": {
      const recorded = recordedFingerprint(live, origin.fingerprintKey);
      const omitted = origin.rendering ? normalize(declared, origin.rendering.notInFingerprint).secrets : secrets;
      const history = historyFrom(recorded?.fingerprint, declared, omitted, ignoreChanges);
      return { ...input, roles: pulumiRoles(recorded?.fieldManager), history };
    }
    case "manifest":
      return { ...input, roles: { deployers, personTools }, fromManifest: true };
  }
}
