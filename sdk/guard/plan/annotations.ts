import { hash } from "node:crypto";
import { findingOf } from "../../check/results";
import { formatImageChanges } from "../../drift/declaration";
import { isForeign, ownersOf } from "../../drift/field-managers";
import type { Judged } from "../../drift/judge/verdict";
import type { Finding } from "../../drift/result";
import { GUARD_ANNOTATIONS } from "../../drift/stored/annotations";
import { fingerprintOf, revised, sealOf } from "../../drift/stored/fingerprint";
import { guardAnnotationsIn, storedFingerprint } from "../../drift/stored/resource";
import { isWithin, overlapsAny } from "../../kube/locations";
import { field, textAt, valueAt, type Fields, type KubeObject, type Location } from "../../kube/object";
import { hasUnknowns, UNKNOWN } from "../../kube/unknown";
import { escapeText } from "../../report/escape";
import { describeValues } from "../../report/finding";
import { isEdit, type Sorted } from "./differences";
import { replacesOnAnnotations } from "./replace-on-changes";
import type { Plan, Program, Situation } from "./situation";

export type Annotations = Record<string, string>;

/** Keeps the annotation far below the server's limit. The warnings list every finding. */
const MOST_PATHS = 100;
const LONGEST_TEXT = 120;
const UNKNOWN_TEXT = UNKNOWN as unknown as string;

/** A key for the resource's fingerprint that nothing else on the object uses. */
export function fingerprintKey({ identity }: Program, object: KubeObject | undefined): string {
  for (let attempt = 0; ; attempt++) {
    const key = `${GUARD_ANNOTATIONS.declared}-${hash("sha256", `${identity} ${attempt}`, "hex").slice(0, 6)}`;
    if (field(object?.metadata.annotations, key) === undefined) return key;
  }
}

/** A resource that is replaced for any change to its annotations gets none, or removing the guard would replace it. */
export function firstFingerprint(program: Program, object: KubeObject | undefined): Annotations {
  if (replacesOnAnnotations(program)) return {};
  const { declared, secrets, ignoreChanges } = program.fingerprinted;
  const value = revised(fingerprintOf(declared, secrets, ignoreChanges), [], undefined);
  return { [fingerprintKey(program, object)]: hasUnknowns(declared) ? UNKNOWN_TEXT : value };
}

/**
 * The fingerprint for a write to a resource that the stack has.
 * @param held the places where this write puts live values into the stored inputs
 */
export function nextFingerprint(situation: Situation, sorted: Sorted, held: readonly Location[] = []): Annotations {
  const { program, stored, verdict, history, settings } = situation;
  const old = storedFingerprint(stored);
  const kept = sorted.kept.filter(({ declaredAt, equivalence }) => !equivalence && isWithin(declaredAt, held));
  // Such a resource has one only while the next run could take a kept edit for what the program last said.
  if (replacesOnAnnotations(program) && !kept.some(isEdit)) return {};
  const isNeeded = sorted.changing.length > 0 || history.asAWhole === "changed" || kept.length > 0;
  if (!isNeeded) return old ? { [old.key]: old.value } : {};
  if (!old && situation.object === "not read") return {};

  const { declared, secrets, ignoreChanges } = program.fingerprinted;
  const places = kept.map(({ declaredAt }) =>
    declaredAt.includes(-1) ? declaredAt.slice(0, declaredAt.indexOf(-1)) : declaredAt,
  );
  const fingerprint = fingerprintOf(declared, secrets, ignoreChanges, [...held, ...places]);
  const seals = kept
    .filter((it) => it.owners.some(isForeign) || (it.change === "removed" && isEdit(it)))
    .filter(({ declaredAt }) => overlapsAny(declaredAt, secrets))
    .map(({ declaredAt, live }) =>
      sealOf(valueAt(program.declared, declaredAt), live, verdict.live.metadata.uid ?? ""),
    );
  const isShared = old && ownersOfAnnotation(situation, old.key).some(({ role }) => role === "peer");
  const key = old && !isShared ? old.key : fingerprintKey(program, verdict.live);
  // An unknown annotation makes all of `metadata` unknown to an `apply`, so it is sent only where a plan needs it.
  const isUnknown = settings.savesPlan && hasUnknowns(declared);
  return { [key]: isUnknown ? UNKNOWN_TEXT : revised(fingerprint, seals, old?.value) };
}

/** What a write undoes, as JSON, which Pulumi's diff prints field by field. */
export function undoes(situation: Situation, edits: readonly Judged[]): Annotations {
  if (edits.length === 0) return {};
  const findings = edits.slice(0, MOST_PATHS).map((edit) => findingOf({ ...edit, is: "drift" }, situation.redactor));
  return notice(situation, JSON.stringify(editsInPlan(findings, edits.length)));
}

/** Findings by their path, short and safe to print. */
export function editsInPlan(findings: readonly Finding[], total = findings.length): Fields {
  const entries = findings.slice(0, MOST_PATHS).map((finding) => {
    const excerpts = describeValues(finding);
    const side = (name: "live" | "declared"): unknown => {
      const value = finding[name];
      if (typeof value === "string" && value.length <= LONGEST_TEXT) return escapeText(value);
      return typeof value === "number" || typeof value === "boolean" ? value : (excerpts[name] ?? "(nothing)");
    };
    const by = finding.by && escapeText(finding.by);
    return [escapeText(finding.path), { live: side("live"), declared: side("declared"), by }];
  });
  const rest = total > MOST_PATHS ? [["(more)", `${total - MOST_PATHS} paths`]] : [];
  return Object.fromEntries([...entries, ...rest]) as Fields;
}

/** Two keys take turns, so that Pulumi plans an update and prints the whole text even if it is the last one again. */
export function notice({ stored }: Situation, text: string): Annotations {
  const isTaken = field(stored.inputs.metadata.annotations, GUARD_ANNOTATIONS.undoes) !== undefined;
  return { [`${GUARD_ANNOTATIONS.undoes}${isTaken ? "-now" : ""}`]: text };
}

export function imageChanges(inPlace: readonly Judged<"pending">[]): Annotations {
  const changes = inPlace.map(({ path, live, declared }) => ({
    container: textAt(path[2], "item", "name") ?? "",
    from: String(live),
    to: String(declared),
  }));
  return changes.length > 0 ? { [GUARD_ANNOTATIONS.images]: formatImageChanges(changes) } : {};
}

/** A write's annotations, and those to hide from its diff: a new fingerprint, and what an earlier write left. */
export function written(
  { program, stored }: Situation,
  annotations: Annotations,
): Pick<Plan, "annotations" | "hidden"> {
  const old = guardAnnotationsIn(stored.inputs, program.declared);
  const hidden = Object.keys({ ...old, ...annotations }).filter(
    (key) => old[key] !== annotations[key] && (key.startsWith(GUARD_ANNOTATIONS.declared) || !(key in annotations)),
  );
  return { annotations, hidden };
}

export function ownersOfAnnotation({ verdict }: Situation, key: string) {
  return ownersOf(verdict.managers, { path: ["metadata", "annotations", key], atomicFrom: Infinity });
}
