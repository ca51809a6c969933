import * as pulumi from "@pulumi/pulumi";
import { Checker, type Declaration } from "../check/checker";
import type { Cluster } from "../cluster/cluster";
import { expectedToVanish } from "../drift/declaration";
import { PATCH_FORCE } from "../drift/stored/annotations";
import { describeRef, type KubeObject } from "../kube/object";
import { formatLocation, formatPath } from "../kube/path";
import { UNKNOWN, unknownLocations } from "../kube/unknown";
import { beforeUpdate } from "../pulumi/hooks";
import { destinationOf } from "../pulumi/providers";
import { withVacancy } from "./hooks/before-create";
import { updateHandler, type Update } from "./hooks/before-update";
import { isTakenOver } from "./hooks/takeover";
import { locate, type Located } from "./locate";
import { allSaid, sayOnce, withShownName } from "./log";
import { WAY_ROUND } from "./messages";
import { absentStep } from "./plan/absent";
import { LEFT_OPEN, Marking } from "./plan/annotations";
import { planStep } from "./plan/existing";
import type { Step } from "./plan/registration";
import { unreadStep } from "./plan/without-read";
import { applyWouldFail, imagesInPlace } from "./preflight";
import type { ChildGuarding, Subject } from "./resource";
import { Objection, review, takesOver, vetNewPod } from "./review";
import { currentMode, currentSettings, perRun } from "./run";
import { warnOfLimits } from "./template-limits";

/** A preview is over soon. An update can take long, and the hook reads again before any write. */
const MAX_AGE_MS = { preview: 60_000, update: 10_000 };

const checkers = perRun(() => new WeakMap<Cluster, Checker>());
const underWay = perRun(() => new Set<Promise<unknown>>());

/** Reads one resource's object, reports its drift, and says what its registration needs. */
export async function inspect(subject: Subject, guarding: ChildGuarding): Promise<Step | undefined> {
  const destination = await destinationOf(subject.opts.provider);
  if (destination.is === "files") return undefined;
  const marking = new Marking(subject);
  const mode = currentMode();
  if (mode === "off") return unreadStep(subject, marking);
  const { name, namespace } = subject.object.metadata as Record<string, unknown>;
  if (destination.is === "not known yet" || name === UNKNOWN || namespace === UNKNOWN) {
    const what = destination.is === "cluster" ? "name or namespace" : "cluster";
    sayOnce("info", `${subject.object.kind} ${subject.name} is not checked for drift: its ${what} is not known yet.`);
    return unreadStep(subject, marking);
  }

  const work = destination.connect().then((cluster) => examine(subject, marking, checkerFor(cluster), guarding));
  underWay().add(work);
  try {
    return await work;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const failure = `${subject.object.kind} ${subject.name} could not be checked for drift: ${cause}`;
    if (!(error instanceof Objection) && (mode === "warn" || destination.mayBeUnreachable)) {
      sayOnce("warn", failure);
      return unreadStep(subject, marking);
    }
    // The run ends with the first error, so let the other objects be reported first.
    await Promise.allSettled(underWay());
    sayOnce("error", error instanceof Objection ? cause : `${failure} ${WAY_ROUND}`);
    throw new pulumi.RunError(`Plumbline stopped the run before ${subject.object.kind} ${subject.name} was written.`);
  } finally {
    underWay().delete(work);
    await allSaid();
  }
}

function checkerFor(cluster: Cluster): Checker {
  const today = new Date().toISOString().slice(0, 10);
  const maxAgeMs = MAX_AGE_MS[pulumi.runtime.isDryRun() ? "preview" : "update"];
  const checker = checkers().get(cluster) ?? new Checker(cluster, { policy: currentSettings(), today, maxAgeMs });
  checkers().set(cluster, checker);
  return checker;
}

async function examine(subject: Subject, marking: Marking, checker: Checker, guarding: ChildGuarding): Promise<Step> {
  const { object, secrets, partial, opts } = subject;
  const { cluster } = checker;
  const type = await cluster.resolve(object);
  const namespace = type?.namespaced === false ? undefined : object.metadata.namespace || cluster.defaultNamespace;
  const importedName = opts.import?.split("/").at(-1);
  const located: Located =
    marking.autoNamed && !importedName
      ? locate(subject, marking, await checker.snapshot.list(object, namespace))
      : { is: "found", name: object.metadata.name || importedName || "" };
  const named = (name: string): KubeObject => ({ ...object, metadata: { ...object.metadata, name, namespace } });
  const program = { fingerprintKey: marking.fingerprintKey };
  const name = located.is === "found" ? located.name : undefined;
  const declaration: Declaration = {
    object: named(name ?? subject.name),
    secrets,
    partial,
    ignoreChanges: opts.ignoreChanges,
    program,
  };
  const withHook = (step: Step, more: Partial<Update> = {}): Step => ({
    ...step,
    hooks: { beforeUpdate: beforeUpdate(subject.urn, updateHandler({ checker, declaration, step, name, ...more })) },
  });
  await warnOfLimits(subject, declaration.object, checker);

  if (located.is === "ambiguous") {
    sayOnce(
      "warn",
      `${object.kind} ${subject.name} is not checked for drift: it may be any of ${located.names.join(", ")}. "plumbline diff --stack" knows which.`,
    );
    return unreadStep(subject, marking);
  }
  // A patch's target may have been written a moment ago, by this very run.
  const checked = name === undefined ? undefined : await checker.check(declaration, { fresh: partial });
  if (checked?.result.error) throw new Error(checked.result.error);
  if (checked?.verdict === undefined || checked.result.status === "missing") {
    const isMeantToBeGone = checked ? checked.result.status !== "missing" : expectedToVanish(object) !== undefined;
    if (isMeantToBeGone) return unreadStep(subject, marking);
    const surely = type !== undefined && (located.is !== "absent" || located.surely);
    const step = { ...absentStep(subject, marking, surely, withHook), isAbsent: checked?.live === undefined };
    return withVacancy(step, subject, cluster, checked?.live);
  }

  const findings = { ...checked, verdict: checked.verdict, result: withShownName(checked.result, declaration) };
  if (takesOver(subject, findings)) return { marks: marking.stamp, heldMarks: [] };
  const unknowns = unknownLocations(object).map(formatLocation);
  if (unknowns.length > 0) {
    sayOnce(
      "info",
      `${describeRef(findings.result)}: not checked for drift, since not known yet: ${unknowns.join(", ")}`,
    );
  }
  const replace = await review(subject, findings, checker);
  const inPlace = guarding.imageInPlace && !replace ? await imagesInPlace(findings, cluster) : [];
  const step = planStep(subject, marking, findings, { mode: currentMode(), replace, inPlace });
  if (step.replacedByProgram) await vetNewPod(findings, cluster);
  if (step.marks[PATCH_FORCE] && !replace && pulumi.runtime.isDryRun() && (await applyWouldFail(findings, cluster))) {
    step.marks[marking.tokenKey] = LEFT_OPEN;
  }
  const needsHook = step.heldMarks.length === 0 || findings.verdict.writers.some(({ entry }) => isTakenOver(entry));
  const hooked = needsHook ? withHook(step, { inPlace: inPlace.map(({ path }) => formatPath(path)) }) : step;
  return withVacancy(hooked, subject, cluster, findings.live);
}
