import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../check/checker";
import { messageOf } from "../cluster/errors";
import { refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { refOfId } from "../kube/pulumi-provider";
import type { ClusterDestination, Destination } from "../pulumi/providers";
import { currentRun } from "../pulumi/run";
import { Redactor } from "../secrets/redactor";
import { keepingName } from "./fixed-name";
import { vacancyHandler } from "./hooks/before-create";
import { sayWhatLeavingNeeds } from "./leaving";
import { sayOnce } from "./log";
import { otherCluster, WARN_MODE_HINT } from "./messages";
import { planNew } from "./plan/new";
import { ReleaseObjects } from "./release/objects";
import type { ChildGuarding, Guarded, GuardedResource, Refusal } from "./resource";
import { reviewLive, reviewUnread, stopAt, takesOver } from "./review";
import { reviewDeleted } from "./review-deleted";
import { warnOfExpiredRules, warnOfRulePaths } from "./rule-warnings";
import { guardRun } from "./run";
import type { StackState } from "./state";
import { asImported, programOf, Subject } from "./subject";
import { refusalOf, refusingCreation, unlessRefused } from "./template-limits";
import { inspectWithoutState } from "./without-state";

/** Finds a resource in the state and its object in the cluster, reports its drift, and says what its registration needs. */
export async function inspect(resource: GuardedResource, guarding: ChildGuarding): Promise<Guarded | undefined> {
  const { providers, log } = currentRun();
  const destination = await providers.destinationOf(resource.opts.provider);
  if (destination.is === "files") return undefined;
  if (destination.is === "not known yet" && guardRun().mode() !== "off")
    sayOnce("info", `${resource.object.kind} ${resource.name} is not checked for drift: its cluster is not known yet.`);
  try {
    warnOfExpiredRules();
    const state = await guardRun().state();
    if (state === undefined) {
      const guarded = await inspectWithoutState(resource, await checkerOrNone(destination));
      return refusingCreation(resource, guarded, await guarding.refusal?.());
    }
    const stored = await state.find(resource.urn);
    if (stored) guardRun().proof.noteRegistered(stored, destination);
    const imported = importedObject(resource, stored?.ref);
    if (imported) return await inspectImport(resource, imported, destination, guarding);
    if (!stored || hasMoved(resource, stored.ref, destination))
      return await inspectNew(resource, destination, guarding);
    const subject = new Subject(resource, stored, destination.is === "cluster" ? destination.mutableKinds : []);
    return await inspectStored(subject, state, destination, guarding);
  } finally {
    await log.flush();
  }
}

/** The engine passes over `import` for an object that the resource already has. */
function importedObject({ object, opts }: GuardedResource, stored: ObjectRef | undefined): ObjectRef | undefined {
  const ref = opts.import ? refOfId(object, opts.import) : undefined;
  const isStored = ref?.name === stored?.name && (ref?.namespace ?? stored?.namespace) === stored?.namespace;
  return isStored ? undefined : ref;
}

/** Whether the program now means another object, or may. */
function hasMoved({ object }: GuardedResource, stored: ObjectRef, destination: Destination): boolean {
  const name = object.metadata.name || stored.name;
  const ofProvider = destination.is === "cluster" ? destination.namespace : undefined;
  const namespace = stored.namespace && (object.metadata.namespace || ofProvider || stored.namespace);
  return name !== stored.name || namespace !== stored.namespace;
}

async function checkerOrNone(destination: Destination): Promise<Checker | undefined> {
  if (destination.is !== "cluster" || guardRun().mode() === "off") return undefined;
  return destination.connect().then(
    (cluster) => guardRun().checkerFor(cluster),
    () => undefined,
  );
}

/** A new object has no drift, so nothing that fails here matters: the same run may yet grant the rights to read it. */
async function inspectNew(
  resource: GuardedResource,
  destination: Destination,
  guarding: ChildGuarding,
): Promise<Guarded> {
  const checker = await checkerOrNone(destination);
  const declared = checker && placed(resource, checker);
  const refusal = await refusalOf(resource, guarding, declared, checker).catch(() => undefined);
  const isNamed = checker && declared && resource.object.metadata.name;
  const live = isNamed ? await checker.snapshot.get(refOf(declared)).catch(() => undefined) : undefined;
  const beforeCreate = checker && vacancyHandler(resource, checker.cluster, live);
  return refusingCreation(resource, { plan: planNew(programOf(resource), live), handlers: { beforeCreate } }, refusal);
}

/** The resource's object with its name and namespace filled in, if they are known. */
function placed(resource: GuardedResource, checker: Checker): KubeObject | undefined {
  const { metadata } = resource.object;
  const { name = resource.name, namespace = checker.cluster.defaultNamespace } = metadata;
  if (typeof name !== "string" || typeof namespace !== "string") return undefined;
  return { ...resource.object, metadata: { ...metadata, name, namespace } };
}

/** After an import the engine goes on as for any stored resource. */
async function inspectImport(
  resource: GuardedResource,
  ref: ObjectRef,
  destination: Destination,
  guarding: ChildGuarding,
): Promise<Guarded | undefined> {
  const checker = await checkerOrNone(destination);
  if (!checker || destination.is !== "cluster") return undefined;
  const live = await checker.snapshot
    .get(ref)
    .catch((error: unknown) => void sayOnce("warn", failureOf(resource, error)));
  if (!live) return undefined;
  return inspectStored(
    new Subject(resource, asImported(live), destination.mutableKinds),
    undefined,
    destination,
    guarding,
  );
}

async function inspectStored(
  subject: Subject,
  state: StackState | undefined,
  destination: Destination,
  guarding: ChildGuarding,
): Promise<Guarded> {
  const mode = guardRun().mode();
  if (mode === "off" || destination.is !== "cluster")
    return unlessRefused(subject, reviewUnread(subject), await guarding.refusal?.());
  try {
    return await examine(subject, state, destination, guarding);
  } catch (error) {
    const failure = failureOf(subject.resource, error);
    if (mode !== "warn" && !destination.mayBeUnreachable)
      return stopAt(subject.situationInState("not read"), `${failure} ${WARN_MODE_HINT}`);
    sayOnce("warn", failure);
    return reviewUnread(subject);
  }
}

function failureOf({ object, name, secrets }: GuardedResource, error: unknown): string {
  const redactor = new Redactor(object, secrets, [], currentRun().secrets);
  return `${object.kind} ${name} could not be checked for drift: ${redactor.text(messageOf(error))}`;
}

/** @param state undefined for an import, whose object no stored UID can vouch for */
async function examine(
  subject: Subject,
  state: StackState | undefined,
  destination: ClusterDestination,
  guarding: ChildGuarding,
): Promise<Guarded> {
  const { resource, declaration, stored, shown } = subject;
  const checker = guardRun().checkerFor(await destination.connect());
  state?.announceTo(checker.snapshot);
  const refusal = await refusalOf(resource, guarding, declaration.object, checker);
  const releases = currentRun().part(ReleaseObjects);
  const ofRelease = resource.partial ? await releases.afterRepair(checker.cluster, stored.outputs) : undefined;
  // A patch's target may have been written a moment ago, by this very run.
  const checked = await checker.check(declaration, { fresh: resource.partial });
  const { result, verdict, live } = checked;
  if (result.error) throw new Error(result.error);
  if (checked.schema) warnOfRulePaths({ ...shown, schema: checked.schema });
  // Such as a Job that its TTL has removed.
  if (!verdict && result.status !== "missing") return unlessRefused(subject, reviewUnread(subject), refusal);

  const { proof } = guardRun();
  const isStoredOne = live?.metadata.uid === stored.outputs.metadata.uid;
  if (state && isStoredOne) proof.noteFound(destination);
  const needsProof = state && !isStoredOne && !ofRelease;
  if (needsProof && !(await proof.isProven(state, destination, checker.snapshot)))
    return reviewElsewhere(subject, checker, refusal);

  const beforeCreate = vacancyHandler(resource, checker.cluster, live);
  const withWait = (guarded: Guarded): Guarded => ({ ...guarded, handlers: { ...guarded.handlers, beforeCreate } });
  // An update has waited for the release's repair, so there a missing object stays missing.
  const isCreated = ofRelease?.isCreated && pulumi.runtime.isDryRun();
  if (!verdict || result.status === "missing")
    return withWait(unlessRefused(subject, await reviewDeleted(subject, checker, isCreated), refusal));
  const found = { ...checked, verdict, result: { ...result, ...shown } };
  if (!state && takesOver(resource, found)) return { plan: planNew(subject.program, live) };
  if (pulumi.runtime.isDryRun()) sayWhatLeavingNeeds(subject, found);
  const guarded = unlessRefused(subject, await reviewLive(subject, found, checker, guarding), refusal, found);
  return withWait(guarding.keepsName ? keepingName(guarded, found) : guarded);
}

/** Nothing shows that this is the stack's cluster, so the guard writes nothing. */
function reviewElsewhere(subject: Subject, { cluster }: Checker, refusal: Refusal | undefined): Guarded {
  const message = otherCluster(subject.shown, cluster.server);
  if (guardRun().mode() === "fail") return stopAt(subject.situationInState("not read"), message);
  sayOnce("warn", message);
  return unlessRefused(subject, reviewUnread(subject), refusal);
}
