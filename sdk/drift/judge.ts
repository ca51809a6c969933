import { isDeepStrictEqual } from "node:util";
import { asBuiltInAdmission, LIMIT_RANGER, tokenVolumeOf, type Facts } from "./admission";
import { compare, DEFAULT, isInDeclaredAtom, type Difference } from "./compare";
import { asBookkeeping, asClustersOwn, asControllersJob, asDeployersLabel } from "./controllers";
import { NO_HISTORY, type History } from "./fingerprint";
import { ruleCovering, type ActiveRule } from "./ignore-rules";
import { isPod } from "./kinds";
import { MARKS } from "./marks";
import { field, textAt, type KubeObject } from "./object";
import { claimOf } from "./ownership";
import { formatPath, startsWith, trailOf } from "./path";
import type { Shape } from "./shape";
import type { Cause, Judged, Outcome, Verdict } from "./verdict";
import { isOutsider, ownersOf, writersOf, type Trust, type Writer } from "./writers";

/** What is known beyond the two objects. It is gathered only for objects that need it. */
export interface Evidence {
  facts?: Facts;
  /** What the server makes of the declaration, by a dry run. */
  admitted?: KubeObject;
  /** Why there was no dry run. */
  noDryRun?: string;
}

export interface Case {
  declared: KubeObject;
  live: KubeObject;
  shape: Shape;
  trust?: Trust;
  history?: History;
  rules?: readonly ActiveRule[];
  /** Unlike rules, these also hide a change to the declaration. */
  ignoreChanges?: readonly ActiveRule[];
  /** The declaration is a patch: it speaks only for the fields that it has. */
  partial?: boolean;
  /** The declaration is a manifest, to which the deployer adds labels of its own. */
  fromManifest?: boolean;
  /** The object as the deployer last saw it. */
  stored?: KubeObject;
}

const explained = (cause: Cause, reason: string): Outcome => ({ is: "explained", cause, reason });

/** Decides, for each difference between a declaration and a live object, whether it is drift. */
export function judge(given: Case, evidence: Evidence = {}): Verdict {
  const { declared, live, shape, history = NO_HISTORY, rules = [], ignoreChanges = [] } = given;
  const { facts = {}, admitted } = evidence;
  const writers = writersOf(declared, live, given.trust ?? {});
  const hasDeployer = writers.some(({ role }) => role === "deployer");
  const unlikeAdmitted =
    admitted && compare(admitted, live, shape).filter((other) => other.change !== "changed" || !other.harmless);
  let wantsEvidence = false;

  /** The same difference, if it remains when the declaration is replaced by what the server makes of it. */
  const afterDryRun = (difference: Difference): Difference | undefined =>
    unlikeAdmitted?.find((other) => {
      if (difference.change === "removed") return other.change === "removed" && sameRemoval(difference, other);
      if (other.change === "removed" || (other.change === "reordered") !== (difference.change === "reordered"))
        return false;
      return !other.harmless && startsWith(difference.liveAt, other.liveAt);
    });

  /** What the cluster's own rules, a dry run or the stored object say in a difference's favour. */
  function byEvidence(difference: Difference): Outcome | undefined {
    const reason = asBuiltInAdmission(difference, declared, live, facts);
    if (reason) return explained("admission", reason);
    if (given.stored && wasAdmitted(difference, given))
      return explained("admission", "admitted so when it was deployed");
    wantsEvidence = true;
    return admitted && !afterDryRun(difference) ? explained("admission", admissionReason(difference, live)) : undefined;
  }

  /** The deployer wrote it, or nobody did: it is admission's, unless the declaration has changed. */
  function deployed(difference: Difference, owners: Writer[]): Outcome {
    const situation = { difference, declared, live, writers };
    const unowned = owners.length === 0 && difference.change === "added";
    const mayBeJob = unowned || isHeldBinding(difference, live);
    const job = mayBeJob ? (asClustersOwn(situation) ?? asControllersJob(situation)) : undefined;
    if (job) return explained("controller", job);
    const label = given.fromManifest ? asDeployersLabel(situation) : undefined;
    if (label) return explained("bookkeeping", label);
    if (unowned || history(difference.declaredAt) === "same") {
      return explained(
        "admission",
        asBuiltInAdmission(difference, declared, live, facts) ?? admissionReason(difference, live),
      );
    }
    return byEvidence(difference) ?? { is: "pending", certain: admitted !== undefined };
  }

  /** Someone else wrote it, or it cannot be told who did. */
  function suspect(difference: Difference, owners: Writer[]): Outcome {
    const situation = { difference, declared, live, writers };
    const writer = owners.find(({ role }) => role === "person") ?? owners.find(({ role }) => role === "unknown");
    // A copy's writer owns all that the cluster had added to the original.
    if (!hasDeployer || writer === undefined) {
      const reason =
        asClustersOwn(situation) ?? (isCopiedBinding(difference, writer, live, facts) ? "the scheduler" : undefined);
      if (reason) return explained("controller", reason);
    }
    const excuse = byEvidence(difference);
    if (excuse) return excuse;
    const { change, atomicFrom } = difference;
    const leavesNoOwner = change !== "added" && owners.length === 0 && (change !== "changed" || hasDeployer);
    const maybePending = leavesNoOwner && history(difference.declaredAt) === "unknown";
    const dryRunCouldTell = change === "added" || atomicFrom !== Infinity || !hasDeployer;
    return {
      is: "drift",
      writer,
      maybePending,
      expected: change === "added" ? afterDryRun(difference)?.declared : undefined,
      unrepairable: unrepairable(difference, live, facts),
      note:
        evidence.noDryRun && dryRunCouldTell
          ? `a dry run might have explained it, but ${evidence.noDryRun}`
          : undefined,
    };
  }

  function byOwners(difference: Difference, owners: Writer[]): Outcome {
    const situation = { difference, declared, live, writers };
    const { change, path, harmless } = difference;
    const outsiders = owners.filter(isOutsider);
    const bookkeeping = asBookkeeping(situation);
    if (bookkeeping) return explained("bookkeeping", bookkeeping);
    if (harmless) {
      // Setting a field to its default is an edit where admission would have set something else.
      if (harmless !== DEFAULT || !hasDeployer || outsiders.length === 0) return explained("nothing", harmless);
      wantsEvidence = true;
      if (afterDryRun(difference)?.change !== "changed") return explained("nothing", harmless);
    }
    if (isDebugContainer(difference, live)) return suspect(difference, outsiders);

    const past = change === "added" ? "unknown" : history(difference.declaredAt);
    const scaler = outsiders.find(({ role, entry }) => role === "unknown" && entry.subresource === "scale");
    const job =
      (scaler && !outsiders.some(({ role }) => role === "person") ? `scaled by ${scaler.name}` : undefined) ??
      (outsiders.length > 0 || owners.length === 0 ? asControllersJob(situation, outsiders) : undefined);
    const contested = !given.partial && !job && outsiders.some(({ role }) => role === "unknown");
    if (past === "changed" && !contested) return { is: "pending", certain: true };
    const isRecorded = isOnRecord(difference, writers, live);
    if (job && (outsiders.length > 0 || isRecorded)) return explained("controller", job);

    if (change === "added" && isMetadata(difference)) {
      const controller = outsiders.find(({ role }) => role === "unknown");
      if (controller) return explained("controller", `added by ${controller.name}`);
    }
    if (outsiders.length > 0) return suspect(difference, outsiders);
    const peer = owners.every(({ role }) => role === "peer") ? owners[0] : undefined;
    if (peer && change !== "added" && past === "unknown" && !given.fromManifest)
      return { is: "pending", certain: false };
    if (peer) return explained("peer", `set by another Pulumi resource (${peer.name})`);
    if (owners.length > 0) return deployed(difference, owners);
    if (!isRecorded) return suspect(difference, []);
    if (change === "added" || change === "changed") return deployed(difference, []);
    // A removal or a move leaves no owner. Only a part that nobody could have edited is cleared by that.
    return hasDeployer && cannotBeEdited(difference, live) ? deployed(difference, []) : suspect(difference, []);
  }

  function decide(difference: Difference): Judged[] {
    const owners =
      difference.change === "reordered" && difference.atomicFrom === Infinity ? [] : ownersOf(writers, difference);
    const managers = owners.map(({ name }) => name);
    let outcome: Outcome;
    const ignored = ruleCovering(ignoreChanges, difference, managers);
    if (ignored && !difference.harmless) outcome = explained("rule", ignored.reason);
    else outcome = byOwners(difference, owners);
    const rule =
      outcome.is === "drift" ? ruleCovering(rules, difference, [outcome.writer?.name ?? UNRECORDED]) : undefined;
    const whole: Judged = { ...difference, owners, ...(rule ? explained("rule", rule.reason) : outcome) };

    // What admission or the deployer added may since have been edited inside.
    const mayHideEdits = outcome.is === "pending" || (outcome.is === "explained" && outcome.cause === "admission");
    const touched =
      writers.some((writer) => isOutsider(writer) && claimOf(writer.entry, difference)) ||
      !isOnRecord(difference, writers, live);
    if (!difference.parts || !mayHideEdits || !touched || asBuiltInAdmission(difference, declared, live, facts))
      return [whole];
    const inside = difference.parts
      .flatMap(decide)
      .filter((part) => part.is === "drift" || (part.is === "explained" && part.cause === "rule"));
    return [whole, ...inside];
  }

  const all = compare(declared, live, shape)
    .filter((difference) => !given.partial || difference.change !== "added" || isInDeclaredAtom(difference, declared))
    .flatMap(decide);
  return {
    declared,
    live,
    writers,
    drift: all.filter((judged) => judged.is === "drift"),
    pending: all.filter((judged) => judged.is === "pending"),
    explained: all.filter((judged) => judged.is === "explained"),
    wantsEvidence,
  };
}

/** The name by which rules select a change whose writer is not on record. */
export const UNRECORDED = "unrecorded";

/** Whether an edit here would have left an owner. */
function isOnRecord({ path }: Difference, writers: readonly Writer[], live: KubeObject): boolean {
  // A record kept in another API version names other paths.
  const inOtherVersion = ({ entry }: Writer): boolean =>
    entry.apiVersion !== live.apiVersion && !entry.subresource && field(entry.fieldsV1, "f:spec") !== undefined;
  return (
    writers.length > 0 &&
    (path[0] === "metadata" || !writers.some((writer) => isOutsider(writer) && inOtherVersion(writer)))
  );
}

function isMetadata({ path }: Difference): boolean {
  return (
    path[0] === "metadata" ||
    (path.at(-3) === "metadata" && ["labels", "annotations"].some((name) => path.at(-2) === name))
  );
}

function isDebugContainer({ path }: Difference, live: KubeObject): boolean {
  return isPod(live) && path[1] === "ephemeralContainers";
}

function cannotBeEdited({ path }: Difference, live: KubeObject): boolean {
  return path[0] === "spec" && (isPod(live) || live.metadata.generation === 1);
}

function sameRemoval(a: Difference, b: Difference): boolean {
  const [parentA, parentB] = [a, b].map(({ path }) => formatPath(path.slice(0, -1)));
  const [lastA, lastB] = [a.path.at(-1), b.path.at(-1)];
  if (typeof lastA === "object" && typeof lastB === "object" && parentA === parentB)
    return isDeepStrictEqual(lastA.key, lastB.key);
  const [pathA, pathB] = [formatPath(a.path), formatPath(b.path)];
  return `${pathA}.`.startsWith(`${pathB}.`) || pathA.startsWith(`${pathB}[`);
}

/** An update that holds the live spec sends the scheduler's choice back, which makes the deployer its owner. */
function isHeldBinding({ change, path }: Difference, live: KubeObject): boolean {
  const held = live.metadata.annotations?.[MARKS.token]?.includes("adopted") === true;
  return held && change === "added" && isPod(live) && trailOf(path) === "spec.nodeName";
}

/** A Pod made from a copy of a running one names the node that the scheduler had chosen. */
function isCopiedBinding({ path }: Difference, writer: Writer | undefined, live: KubeObject, facts: Facts): boolean {
  if (!isPod(live) || trailOf(path) !== "spec.nodeName") return false;
  if (writer === undefined) return true;
  const name = tokenVolumeOf(live, facts);
  const serverSet = [
    ["spec", "preemptionPolicy"],
    ["spec", "volumes", { index: 0, item: { name } }],
  ];
  return serverSet.some((place) => claimOf(writer.entry, { path: place, atomicFrom: Infinity }));
}

/** Whether the stored object had the same value, with no outsider behind it. A refresh copies drift there too. */
function wasAdmitted(difference: Difference, { declared, stored, shape, trust }: Case): boolean {
  if (stored === undefined || difference.change !== "added") return false;
  const writers = writersOf(declared, stored, trust ?? {});
  const path = formatPath(difference.path);
  const then = compare(declared, stored, shape).find((other) => formatPath(other.path) === path);
  return (
    then !== undefined &&
    isDeepStrictEqual(then.live, difference.live) &&
    writers.some(({ role }) => role === "deployer") &&
    !writers.some((writer) => isOutsider(writer) && claimOf(writer.entry, then))
  );
}

function admissionReason({ change, path }: Difference, live: KubeObject): string {
  const trail = trailOf(path);
  if (change !== "added") return `${change === "changed" ? "rewritten" : change} at admission`;
  if (/\.resources\.(limits|requests)\./.test(trail) && live.metadata.annotations?.[LIMIT_RANGER])
    return "LimitRange default";
  return isPod(live) && trail === "spec.imagePullSecrets" ? "pull secret added at admission" : "added at admission";
}

function unrepairable(difference: Difference, live: KubeObject, { autoscalers = [] }: Facts): string | undefined {
  if (isDebugContainer(difference, live))
    return "a debug container goes only with its Pod, which is not replaced for that";
  if (trailOf(difference.path) !== "spec.replicas") return undefined;
  const autoscaler = autoscalers.find(
    (candidate) =>
      textAt(candidate, "spec", "scaleTargetRef", "kind") === live.kind &&
      textAt(candidate, "spec", "scaleTargetRef", "name") === live.metadata.name,
  );
  return autoscaler && `left to HorizontalPodAutoscaler ${autoscaler.metadata.name}`;
}
