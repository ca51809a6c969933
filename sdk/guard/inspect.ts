import * as pulumi from "@pulumi/pulumi";
import { Checker, type Declaration } from "../check/checker";
import { dryRunCreate } from "../check/evidence";
import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import { expectedToVanish } from "../drift/declaration";
import { isImageChange } from "../drift/immutable";
import { isPod } from "../drift/kinds";
import { PATCH_FORCE } from "../drift/marks";
import { describeRef, field, refOf, valueAt, type KubeObject } from "../drift/object";
import { formatLocation, formatPath } from "../drift/path";
import { mayReplace, planRepair } from "../drift/repair";
import { unknownLocations, UNKNOWN } from "../drift/unknown";
import type { Judged } from "../drift/verdict";
import { report, updateHandler, type Update } from "./before-update";
import { destinationOf } from "./connection";
import { beforeUpdate } from "./hooks";
import { isTakenOver } from "./keep";
import { locate, type Located } from "./locate";
import { allSaid, sayOnce } from "./log";
import { absentToken, Marking } from "./marking";
import { objectionTo, replacementNotAllowed, replacementRejected, WAY_ROUND } from "./objections";
import { planStep, replacement, type Findings } from "./plan";
import { currentMode, currentSettings, perRun } from "./runtime";
import type { Step } from "./step";
import type { ChildGuarding, Subject } from "./subject";
import { warnOfLimits } from "./template-limits";
import { unreadStep, warnAtEndIfDeleted } from "./unread";

/** A preview is over soon. An update can take long, and the hook reads again before any write. */
const MAX_AGE_MS = { preview: 60_000, update: 10_000 };

/** The provider makes no dry run of an object that has an unknown input. */
const LEFT_OPEN = UNKNOWN as unknown as string;

const checkers = perRun(() => new WeakMap<Cluster, Checker>());
const underWay = perRun(() => new Set<Promise<unknown>>());

/** A reason to stop the run, as opposed to a failure to look. */
class Objection extends Error {}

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
      : { is: "found", name: object.metadata.name || importedName || "", confirmed: true };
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
    if (currentMode() === "warn") {
      warnAtEndIfDeleted(subject);
      return unreadStep(subject, marking);
    }
    // An update plan would refuse a token that differs between preview and update, unless the preview left it open.
    const open = pulumi.runtime.isDryRun() && /^(true|1)$/i.test(process.env.PULUMI_EXPERIMENTAL ?? "");
    const token = { [marking.tokenKey]: open ? LEFT_OPEN : absentToken() };
    const surely = located.is !== "absent" || located.surely;
    const replaces =
      surely && !partial && currentMode() === "repair" && mayReplace(object, currentSettings().allowReplace);
    const step = replaces
      ? replacement(marking, token)
      : withHook({ marks: { ...marking.stamp, ...token }, heldMarks: [] });
    return { ...step, isAbsent: checked?.live === undefined };
  }

  const findings = { ...checked, verdict: checked.verdict };
  if (takesOver(subject, findings)) return { marks: marking.stamp, heldMarks: [] };
  const unknowns = unknownLocations(object).map(formatLocation);
  if (unknowns.length > 0) {
    sayOnce(
      "info",
      `${describeRef(checked.result)}: not checked for drift, since not known yet: ${unknowns.join(", ")}`,
    );
  }
  const replace = await review(subject, findings, checker);
  const inPlace = guarding.imageInPlace && !replace ? await imagesInPlace(findings, cluster) : [];
  const step = planStep(subject, marking, findings, { mode: currentMode(), replace, inPlace });
  if (step.marks[PATCH_FORCE] && !replace && pulumi.runtime.isDryRun() && (await applyWouldFail(findings, cluster))) {
    step.marks[marking.tokenKey] = LEFT_OPEN;
  }
  const needsHook = step.heldMarks.length === 0 || findings.verdict.writers.some(({ entry }) => isTakenOver(entry));
  return needsHook ? withHook(step, { inPlace: inPlace.map(({ path }) => formatPath(path)) }) : step;
}

/** An import with `patchForce` says that the object is about to change hands, so its differences are the point. */
function takesOver({ opts, object }: Subject, { history, verdict }: Findings): boolean {
  const isOurs = history !== undefined || verdict.writers.some(({ role }) => role === "deployer");
  return Boolean(opts.import) && !isOurs && field(object.metadata.annotations, PATCH_FORCE) === "true";
}

/** Reports the drift, and stops the run where it must. Resolves to whether the object is to be replaced. */
async function review(subject: Subject, findings: Findings, checker: Checker): Promise<boolean> {
  const { verdict, history, result, redactor } = findings;
  const { live, writers } = verdict;
  const [mode, settings] = [currentMode(), currentSettings()];
  if (verdict.drift.length === 0) return false;
  const replace = mode === "repair" && (await needsReplacement(findings, checker.cluster));

  // Without a record of its deployment, the object may be one that the stack is only about to take on. The hook can tell.
  const mayBeNew = history === undefined && (subject.partial || !writers.some(({ role }) => role === "deployer"));
  const isSure = ({ maybePending, unrepairable }: Judged<"drift">): boolean => {
    if (mode === "warn" || replace || unrepairable || subject.opts.import) return true;
    // The provider may replace a Pod on its own account, and then no hook runs.
    return !maybePending && (!mayBeNew || isPod(live));
  };
  const sure = verdict.drift.filter(isSure);
  report(sure, findings);
  const objection = objectionTo(sure, result, mode, settings, redactor);
  if (objection) throw new Objection(objection);
  if (!replace) return false;
  if (subject.partial || !mayReplace(live, settings.allowReplace)) throw new Objection(replacementNotAllowed(result));
  const dryRun = findings.dryRun ?? (await dryRunCreate(checker.cluster, verdict.declared, live));
  if ("rejection" in dryRun && dryRun.rejection)
    throw new Objection(replacementRejected(result, redactor.text(dryRun.rejection)));
  return true;
}

/** A table knows the built-in kinds. For the rest, the server's answer to a dry run of the repair does. */
async function needsReplacement({ verdict }: Findings, cluster: Cluster): Promise<boolean> {
  // What may be the program's own change is the provider's to plan.
  const drift = verdict.drift.filter(({ maybePending }) => !maybePending || isPod(verdict.live));
  const plan = planRepair({ ...verdict, drift });
  if (plan.needsReplacement || plan.patch.length === 0 || unknownLocations(plan.restored).length > 0)
    return plan.needsReplacement;
  try {
    await cluster.patch(refOf(verdict.live), {
      type: "json",
      body: plan.patch,
      fieldManager: plan.fieldManager,
      dryRun: true,
    });
    return false;
  } catch (error) {
    return (
      hasStatus(error, 400, 403, 422) && /immutable|may not change|cannot be (changed|updated)/i.test(error.message)
    );
  }
}

/** The provider previews by applying onto the unrepaired object, where one side of a union can clash with the other. */
async function applyWouldFail({ verdict }: Findings, cluster: Cluster): Promise<boolean> {
  const { declared, drift, writers } = verdict;
  if (drift.length === 0 || unknownLocations(declared).length > 0) return false;
  const fieldManager = writers.find(({ role }) => role === "deployer")?.name ?? "plumbline";
  return cluster.apply(declared, { fieldManager, force: true, dryRun: true }).then(
    () => false,
    (error: unknown) => hasStatus(error, 422),
  );
}

/** A webhook that rewrites images may see only new Pods, so a change stays in place only where admission leaves it alone. */
async function imagesInPlace({ verdict, dryRun }: Findings, cluster: Cluster): Promise<Judged<"pending">[]> {
  const changes = verdict.pending.filter(isImageChange);
  if (changes.length === 0) return [];
  const tried = dryRun ?? (await dryRunCreate(cluster, verdict.declared, verdict.live));
  if (!("admitted" in tried)) return "rejection" in tried && tried.rejection ? [] : changes;
  return changes.every(({ liveAt, declared }) => valueAt(tried.admitted, liveAt) === declared) ? changes : [];
}
