import { normalize } from "../drift/declaration";
import type { ManagerRoles } from "../drift/field-managers";
import { ALL_DEPLOYED, historyOf } from "../drift/history";
import { rulesFor, rulesFromIgnoreChanges } from "../drift/ignore-rules";
import type { JudgeInput } from "../drift/judge/input";
import { deployersOfRelease, releaseThatTookOver } from "../drift/release-managers";
import type { DriftPolicy } from "../drift/settings";
import { isOn, storedFingerprint } from "../drift/stored/resource";
import { withoutDroppedMetadata } from "../kube/helm";
import { refOf, type KubeObject } from "../kube/object";
import { PULUMI_MANAGERS } from "../kube/pulumi-provider";
import type { Schema } from "../kube/schema";
import type { Declaration } from "./declaration";

export interface JudgeOptions {
  policy: DriftPolicy;
  /** The time in RFC 3339, for rules that expire. */
  today: string;
  /**
   * Field managers that deploy.
   * @default Pulumi for a stack or a program; for a manifest, the known tool that owns most of it
   */
  deployers?: readonly string[];
}

export function today(): string {
  return new Date().toISOString();
}

/** What the judge needs to know of a normalized declaration and its live object. */
export function judgeInputFor(
  declaration: Declaration,
  live: KubeObject,
  schema: Schema,
  options: JudgeOptions,
): JudgeInput {
  const { object: declared, origin, partial, ignoreChanges = [] } = declaration;
  const { policy, deployers } = options;
  const { personTools } = policy;
  const input = {
    declared,
    live,
    schema,
    partial,
    policy,
    isInUpdate: origin.kind === "program",
    rules: rulesFor(refOf(declared), policy.ignore ?? [], options.today),
    ignoreChanges: rulesFromIgnoreChanges(ignoreChanges),
  };
  const pulumiRoles = (fieldManager: string | undefined): ManagerRoles => ({
    deployers: [...PULUMI_MANAGERS, ...(deployers ?? [])],
    fieldManager,
    personTools,
  });
  switch (origin.kind) {
    case "stack": {
      const { outputs, fieldManager, withheld } = origin;
      const fingerprint = storedFingerprint({ inputs: declared, outputs: outputs ?? live, fieldManager });
      const stored = { stored: outputs, hasStoredFingerprint: isOn(live, fingerprint), withheld };
      return { ...input, ...stored, roles: pulumiRoles(fieldManager), history: ALL_DEPLOYED };
    }
    case "program": {
      const { last } = origin;
      if (last === undefined) return { ...input, roles: pulumiRoles(undefined) };
      const { outputs, fieldManager } = last.stored;
      const stored = { stored: outputs, hasStoredFingerprint: isOn(live, storedFingerprint(last.stored)) };
      return {
        ...input,
        ...stored,
        roles: pulumiRoles(fieldManager),
        history: historyOf(declared, live, schema, last),
      };
    }
    case "release": {
      const taker = releaseThatTookOver(declared, live);
      const unfinished = origin.unfinished.map((it) => ({
        ...it,
        declared: it.declared && normalize(it.declared, []).declared,
      }));
      const frozen = origin.frozen ?? (taker && `the release ${taker} has taken the object over`);
      const own = [...deployersOfRelease(declared, live, origin), ...(deployers ?? [])];
      return {
        ...input,
        declared: withoutDroppedMetadata(declared, live),
        isInUpdate: origin.isInUpdate,
        // Without a field manager of its own, the one of a Pulumi patch would pass for it.
        roles: { deployers: own, fieldManager: taker ? "" : origin.fieldManager, personTools },
        history: ALL_DEPLOYED,
        release: {
          hooks: origin.hooks,
          unfinished,
          frozen,
          patches: origin.patches?.map((it) => normalize(it, []).declared),
        },
      };
    }
    case "manifest":
      return { ...input, roles: { deployers, personTools }, fromManifest: true };
  }
}
