import type { Checker } from "../check/checker";
import { certainDrift } from "../drift/judge/verdict";
import { GUARD_ANNOTATIONS } from "../drift/stored/annotations";
import { matchFingerprint } from "../drift/stored/fingerprint";
import { guardAnnotationsIn } from "../drift/stored/resource";
import { describeRef, type Location, type KubeObject } from "../kube/object";
import { failAtEnd } from "../pulumi/host";
import { withNameMasked } from "../secrets/redactor";
import { reportDrift, sayOnce } from "./log";
import { fingerprintKey } from "./plan/annotations";
import type { Program } from "./plan/situation";
import type { Guarded, GuardedResource } from "./resource";
import { guardRun } from "./run";
import { programOf } from "./subject";

/** Reports what the live object alone can tell, and leaves the resource to Pulumi. */
export async function inspectWithoutState(resource: GuardedResource, checker: Checker | undefined): Promise<Guarded> {
  const program = programOf(resource);
  const { declared, secrets, partial, ignoreChanges } = program;
  const { name, namespace = "" } = declared.metadata;
  const declaration = {
    object: declared,
    origin: { kind: "program" as const, marked: resource.rendering?.marked },
    secrets,
    partial,
    ignoreChanges,
  };
  const checked =
    typeof name === "string" && typeof namespace === "string" ? await checker?.check(declaration) : undefined;
  if (checker && checked?.verdict) {
    const drift = certainDrift(checked.verdict);
    const result = withNameMasked(checked.result, secrets);
    await reportDrift(drift, { ...checked, result }, checker);
    if (drift.length > 0 && guardRun().mode() === "fail" && failAtEnd())
      sayOnce("error", `${describeRef(result)} has drifted, and the mode is "fail".`);
  }

  return { plan: { step: "same", annotations: {}, ignored: annotationsToIgnore(program, checked?.live) } };
}

/**
 * Pulumi would plan an update to remove the guard's annotations. An update for a change to the program does remove them,
 * so that no fingerprint outlives its program.
 */
function annotationsToIgnore(program: Program, live: KubeObject | undefined): Location[] {
  const { declared, fingerprinted, ignoreChanges } = program;
  const annotations = live && guardAnnotationsIn(live, declared);
  const isCurrent = (value: string): boolean =>
    matchFingerprint(value, fingerprinted.declared, fingerprinted.secrets, ignoreChanges)?.([]) === "same";
  if (annotations && !Object.values(annotations).some(isCurrent)) return [];

  // The provider names the whole map when the inputs have none. An auto-named resource has the provider's own.
  const hasOthers = Object.keys(declared.metadata.annotations ?? {}).length > 0 || declared.metadata.name === undefined;
  if (!hasOthers) return annotations ? [["metadata", "annotations"]] : [];
  const usual = [fingerprintKey(program, undefined), ...Object.values(GUARD_ANNOTATIONS)];
  return (annotations ? Object.keys(annotations) : usual).map((key) => ["metadata", "annotations", key]);
}
