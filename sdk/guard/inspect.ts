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
import { withWaitForDeletion } from "./hooks/before-create";
import { updateHandler, type Update } from "./hooks/before-update";
import { isTakenOver } from "./hooks/takeover";
import { locate, type Located } from "./locate";
import { allSaid, sayOnce, withShownName } from "./log";
import { WARN_MODE_HINT } from "./messages";
import { planAbsent } from "./plan/absent";
import { UNKNOWN_TOKEN, GuardAnnotations } from "./plan/annotations";
import { planExisting } from "./plan/existing";
import type { RegistrationPlan } from "./plan/registration";
import { planWithoutRead } from "./plan/without-read";
import { applyWouldFail, imagesInPlace } from "./preflight";
import type { ChildGuarding, GuardedResource } from "./resource";
import { StopRun, review, takesOver, checkNewPod } from "./review";
import { currentMode, currentSettings, perRun } from "./run";
import { warnOfLimits } from "./template-limits";

/** A preview is over soon. An update can take long, and the hook reads again before any write. */
const MAX_AGE_MS = { preview: 60_000, update: 10_000 };

const checkers = perRun(() => new WeakMap<Cluster, Checker>());
const underWay = perRun(() => new Set<Promise<unknown>>());

/** Reads one resource's object, reports its drift, and says what its registration needs. */
export async function inspect(resource: GuardedResource, guarding: ChildGuarding): Promise<RegistrationPlan | undefined> {
  const destination = await destinationOf(resource.opts.provider);
  if (destination.is === "files") return undefined;
  const own = new GuardAnnotations(resource);
  const mode = currentMode();
  if (mode === "off") return planWithoutRead(resource, own);
  const { name, namespace } = resource.object.metadata as Record<string, unknown>;
  if (destination.is === "not known yet" || name === UNKNOWN || namespace === UNKNOWN) {
    const what = destination.is === "cluster" ? "name or namespace" : "cluster";
    sayOnce("info", `${resource.object.kind} ${resource.name} is not checked for drift: its ${what} is not known yet.`);
    return planWithoutRead(resource, own);
  }

  const work = destination.connect().then((cluster) => examine(resource, own, checkerFor(cluster), guarding));
  underWay().add(work);
  try {
    return await work;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const failure = `${resource.object.kind} ${resource.name} could not be checked for drift: ${cause}`;
    if (!(error instanceof StopRun) && (mode === "warn" || destination.mayBeUnreachable)) {
      sayOnce("warn", failure);
      return planWithoutRead(resource, own);
    }
    // The run ends with the first error, so let the other objects be reported first.
    await Promise.allSettled(underWay());
    sayOnce("error", error instanceof StopRun ? cause : `${failure} ${WARN_MODE_HINT}`);
    throw new pulumi.RunError(`Plumbline stopped the run before ${resource.object.kind} ${resource.name} was written.`);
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

async function examine(resource: GuardedResource, own: GuardAnnotations, checker: Checker, guarding: ChildGuarding): Promise<RegistrationPlan> {
  const { object, secrets, partial, opts } = resource;
  const { cluster } = checker;
  const type = await cluster.resolve(object);
  const namespace = type?.namespaced === false ? undefined : object.metadata.namespace || cluster.defaultNamespace;
  const importedName = opts.import?.split("/").at(-1);
  const located: Located =
    own.autoNamed && !importedName
      ? locate(resource, own, await checker.snapshot.list(object, namespace))
      : { is: "found", name: object.metadata.name || importedName || "" };
  const named = (name: string): KubeObject => ({ ...object, metadata: { ...object.metadata, name, namespace } });
  const program = { fingerprintKey: own.fingerprintKey };
  const name = located.is === "found" ? located.name : undefined;
  const declaration: Declaration = {
    object: named(name ?? resource.name),
    secrets,
    partial,
    ignoreChanges: opts.ignoreChanges,
    program,
  };
  const withHook = (step: RegistrationPlan, more: Partial<Update> = {}): RegistrationPlan => ({
    ...step,
    hooks: { beforeUpdate: beforeUpdate(resource.urn, updateHandler({ checker, declaration, step, name, ...more })) },
  });
  await warnOfLimits(resource, declaration.object, checker);

  if (located.is === "ambiguous") {
    sayOnce(
      "warn",
      `${object.kind} ${resource.name} is not checked for drift: it may be any of ${located.names.join(", ")}. "plumbline diff --stack" knows which.`,
    );
    return planWithoutRead(resource, own);
  }
  // A patch's target may have been written a moment ago, by this very run.
  const checked = name === undefined ? undefined : await checker.check(declaration, { fresh: partial });
  if (checked?.result.error) throw new Error(checked.result.error);
  if (checked?.verdict === undefined || checked.result.status === "missing") {
    const isMeantToBeGone = checked ? checked.result.status !== "missing" : expectedToVanish(object) !== undefined;
    if (isMeantToBeGone) return planWithoutRead(resource, own);
    const surely = type !== undefined && (located.is !== "absent" || located.surely);
    const step = { ...planAbsent(resource, own, surely, withHook), isAbsent: checked?.live === undefined };
    return withWaitForDeletion(step, resource, cluster, checked?.live);
  }

  const found = { ...checked, verdict: checked.verdict, result: withShownName(checked.result, declaration) };
  if (takesOver(resource, found)) return { annotations: own.onEveryWrite, ignoredAnnotations: [] };
  const unknowns = unknownLocations(object).map(formatLocation);
  if (unknowns.length > 0) {
    sayOnce(
      "info",
      `${describeRef(found.result)}: not checked for drift, since not known yet: ${unknowns.join(", ")}`,
    );
  }
  const replace = await review(resource, found, checker);
  const inPlace = guarding.imageInPlace && !replace ? await imagesInPlace(found, cluster) : [];
  const step = planExisting(resource, own, found, { mode: currentMode(), replace, inPlace });
  if (step.replacedByProgram) await checkNewPod(found, cluster);
  if (step.annotations[PATCH_FORCE] && !replace && pulumi.runtime.isDryRun() && (await applyWouldFail(found, cluster))) {
    step.annotations[own.tokenKey] = UNKNOWN_TOKEN;
  }
  const needsHook = step.ignoredAnnotations.length === 0 || found.verdict.managers.some(({ entry }) => isTakenOver(entry));
  const hooked = needsHook ? withHook(step, { inPlace: inPlace.map(({ path }) => formatPath(path)) }) : step;
  return withWaitForDeletion(hooked, resource, cluster, found.live);
}
