import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../check/checker";
import type { Declaration } from "../check/declaration";
import { messageOf } from "../cluster/errors";
import type { Difference } from "../drift/compare/compare";
import { expectedToVanish } from "../drift/declaration";
import { formatToken } from "../drift/stored/token";
import { describeRef, leavesOf } from "../kube/object";
import { formatLocation, formatPath } from "../kube/path";
import { PATCH_FORCE } from "../kube/pulumi-provider";
import { UNKNOWN, unknownLocations } from "../kube/unknown";
import { currentRun } from "../pulumi/run";
import { Redactor, withNameMasked } from "../secrets/redactor";
import { withFingerprintUpdate } from "./hooks/after-write";
import { warnAtExitIfDeleted } from "./hooks/at-exit";
import { withWaitForDeletion } from "./hooks/before-create";
import { updateHandler } from "./hooks/before-update";
import { isTakenOver } from "./hooks/takeover";
import { locate, type Located } from "./locate";
import { loadStackSecrets, sayOnce } from "./log";
import { WARN_MODE_HINT } from "./messages";
import { planAbsent } from "./plan/absent";
import { GuardAnnotations, UNKNOWN_TOKEN } from "./plan/annotations";
import { planExisting, type CheckedLiveObject } from "./plan/existing";
import type { RegistrationPlan } from "./plan/registration";
import { planWithoutRead } from "./plan/without-read";
import { applyWouldFail, imagesInPlace } from "./preflight";
import type { ChildGuarding, GuardedResource } from "./resource";
import { checkNewPod, review, StopRun, takesOver } from "./review";
import { guardRun } from "./run";
import { warnOfLimits } from "./template-limits";

/** One resource, with the name and namespace that its object is taken to have. */
interface Inspection {
  resource: GuardedResource;
  own: GuardAnnotations;
  checker: Checker;
  declaration: Declaration;
  /** Undefined for an auto-named object that was not found. */
  name?: string;
}

/** Reads one resource's object, reports its drift, and says what its registration needs. */
export async function inspect(
  resource: GuardedResource,
  guarding: ChildGuarding,
): Promise<RegistrationPlan | undefined> {
  const { providers, log, secrets } = currentRun();
  const run = guardRun();
  const destination = await providers.destinationOf(resource.opts.provider);
  if (destination.is === "files") return undefined;
  const own = new GuardAnnotations(resource);
  const mode = run.mode();
  if (mode === "off") return withoutRead(resource, own);
  const label = `${resource.object.kind} ${resource.name}`;
  const { name, namespace } = resource.object.metadata as Record<string, unknown>;
  if (destination.is === "not known yet" || name === UNKNOWN || namespace === UNKNOWN) {
    const what = destination.is === "cluster" ? "name or namespace" : "cluster";
    sayOnce("info", `${label} is not checked for drift: its ${what} is not known yet.`);
    return withoutRead(resource, own);
  }

  const work = destination.connect().then((cluster) => examine(resource, own, run.checkerFor(cluster), guarding));
  run.underWay.add(work);
  try {
    return await work;
  } catch (error) {
    const cause = messageOf(error);
    const redactor = new Redactor(resource.object, resource.secrets, [], secrets);
    const failure = `${label} could not be checked for drift: ${redactor.text(cause)}`;
    if (!(error instanceof StopRun) && (mode === "warn" || destination.mayBeUnreachable)) {
      sayOnce("warn", failure);
      return withoutRead(resource, own);
    }
    // The run ends with the first error, so let the other objects be reported first.
    await Promise.allSettled(run.underWay);
    sayOnce("error", error instanceof StopRun ? cause : `${failure} ${WARN_MODE_HINT}`);
    throw new pulumi.RunError(`Plumbline stopped the run before ${label} was written.`);
  } finally {
    run.underWay.delete(work);
    await log.flush();
  }
}

async function examine(
  resource: GuardedResource,
  own: GuardAnnotations,
  checker: Checker,
  guarding: ChildGuarding,
): Promise<RegistrationPlan> {
  const { object, secrets, partial, opts } = resource;
  const { cluster } = checker;
  const type = await cluster.resolve(object);
  const namespace = type?.namespaced === false ? undefined : object.metadata.namespace || cluster.defaultNamespace;
  const importedName = opts.import?.split("/").at(-1);
  const located: Located =
    own.autoNamed && !importedName
      ? locate(resource, own, await checker.snapshot.list(object, namespace))
      : { is: "found", name: object.metadata.name || importedName || "" };
  const name = located.is === "found" ? located.name : undefined;
  const declaration: Declaration = {
    object: { ...object, metadata: { ...object.metadata, name: name ?? resource.name, namespace } },
    origin: { kind: "program", fingerprintKey: own.fingerprintKey, rendering: resource.rendering },
    secrets,
    partial,
    ignoreChanges: opts.ignoreChanges,
  };
  const inspection = { resource, own, checker, declaration, name };
  await warnOfLimits(resource, declaration.object, checker);

  if (located.is === "ambiguous") {
    sayOnce(
      "warn",
      `${object.kind} ${resource.name} is not checked for drift: it may be any of ${located.names.join(", ")}. "plumbline diff --stack" knows which.`,
    );
    return withoutRead(resource, own);
  }
  // A patch's target may have been written a moment ago, by this very run.
  const checked = name === undefined ? undefined : await checker.check(declaration, { fresh: partial });
  if (checked?.result.error) throw new Error(checked.result.error);
  if (checked?.verdict === undefined || checked.result.status === "missing") {
    const isMeantToBeGone = checked ? checked.result.status !== "missing" : expectedToVanish(object) !== undefined;
    if (isMeantToBeGone) return withoutRead(resource, own);
    const surely = type !== undefined && (located.is !== "absent" || located.surely);
    const plan = { ...forAbsent(inspection, surely), isAbsent: checked?.live === undefined };
    return withWaitForDeletion(plan, resource, cluster, checked?.live);
  }
  const found = { ...checked, verdict: checked.verdict, result: withNameMasked(checked.result, secrets) };
  if (takesOver(resource, found)) return { annotations: own.onEveryWrite, ignoredAnnotations: [] };
  return withWaitForDeletion(await forExisting(inspection, found, guarding), resource, cluster, found.live);
}

function withoutRead(resource: GuardedResource, own: GuardAnnotations): RegistrationPlan {
  return withFingerprintUpdate(planWithoutRead(resource, own, guardRun().settings()), resource, own);
}

function forAbsent(inspection: Inspection, surely: boolean): RegistrationPlan {
  const { resource, own } = inspection;
  const settings = guardRun().settings();
  if (settings.mode === "warn") {
    warnAtExitIfDeleted(resource);
    return withoutRead(resource, own);
  }
  // Nothing tells the transform which token the state has, so only chance gives a different one. A saved update plan
  // would refuse a token that differs between preview and update, unless the preview left it unknown.
  const savesPlan = pulumi.runtime.isDryRun() && /^(true|1)$/i.test(process.env.PULUMI_EXPERIMENTAL ?? "");
  const token = savesPlan ? UNKNOWN_TOKEN : formatToken(["create"], randomBytes(6).toString("hex"));
  const plan = planAbsent(resource, own, settings, { surely, token });
  return plan.replaceOnChanges ? plan : withUpdateHook(plan, inspection);
}

async function forExisting(
  inspection: Inspection,
  found: CheckedLiveObject,
  guarding: ChildGuarding,
): Promise<RegistrationPlan> {
  const { resource, own, checker } = inspection;
  const { cluster } = checker;
  const unknowns = unknownLocations(resource.object).map(formatLocation);
  if (unknowns.length > 0) {
    sayOnce("info", `${describeRef(found.result)}: not checked for drift, since not known yet: ${unknowns.join(", ")}`);
  }
  const replace = await review(resource, found, checker);
  const inPlace = guarding.imageInPlace && !replace ? await imagesInPlace(found, cluster) : [];
  const planned = planExisting(resource, own, found, { mode: guardRun().mode(), replace, inPlace });
  if (planned.replacedByProgram) await checkNewPod(found, checker);
  const skipsDryRun =
    PATCH_FORCE in planned.annotations &&
    !replace &&
    pulumi.runtime.isDryRun() &&
    (await applyWouldFail(found, cluster));
  const plan: RegistrationPlan = {
    ...planned,
    annotations: { ...planned.annotations, ...(skipsDryRun ? { [own.tokenKey]: UNKNOWN_TOKEN } : {}) },
    pastedSecrets: await pastedSecretsIn(planned.liveValuesToKeep ?? [], checker),
  };
  const needsHook =
    plan.ignoredAnnotations.length === 0 || found.verdict.managers.some(({ entry }) => isTakenOver(entry));
  const inPlacePaths = inPlace.map(({ path }) => formatPath(path));
  return needsHook ? withUpdateHook(plan, inspection, inPlacePaths) : plan;
}

/** Pulumi prints and stores a resource's inputs, so a live value that goes into them must be marked if it is secret. */
async function pastedSecretsIn(liveValues: readonly Difference[], checker: Checker): Promise<Difference[]> {
  const withText = liveValues.filter(({ live }) => typeof live === "string" || typeof live === "object");
  if (withText.length > 0) await loadStackSecrets(checker);
  const { secrets } = currentRun();
  return withText.filter(({ live }) => leavesOf(live).some(([, text]) => secrets.occursIn(text)));
}

function withUpdateHook(plan: RegistrationPlan, inspection: Inspection, inPlace?: string[]): RegistrationPlan {
  const { resource, checker, declaration, name } = inspection;
  const handler = updateHandler({ checker, declaration, plan, name, inPlace });
  return { ...plan, hooks: { beforeUpdate: currentRun().hooks.add("beforeUpdate", resource.urn, handler) } };
}
