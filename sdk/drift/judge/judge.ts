import { claimOf } from "../../kube/managed-fields";
import { valueAt } from "../../kube/object";
import { compare, DEFAULT, isInDeclaredAtom, type Difference } from "../compare/compare";
import { isOutsider, ownersOf, writersOf, type Writer } from "../field-managers";
import { ruleCovering } from "../ignore-rules";
import { asBuiltInAdmission } from "../known/admission-plugins";
import {
  asBookkeeping,
  asClustersOwn,
  asControllersJob,
  asControllersList,
  asCounter,
  asDeployersLabel,
} from "../known/controllers";
import { autoscalerOf, isDebugContainer, scalesToZero, unrepairable } from "../known/unsafe-repairs";
import { NO_HISTORY } from "../stored/fingerprint";
import {
  authorsOf,
  cannotBeEdited,
  isCopiedBinding,
  isHeldBinding,
  isOnRecord,
  isSentBack,
  mayBeScaled,
  mayHaveCopied,
} from "./attribution";
import { admissionReason, remainingAfter, wasAdmitted } from "./dry-run";
import type { Case, Evidence } from "./input";
import type { Cause, Judged, Outcome, Verdict } from "./verdict";

const explained = (cause: Cause, reason: string): Outcome => ({ is: "explained", cause, reason });

/** Decides, for each difference between a declaration and a live object, whether it is drift. */
export function judge(given: Case, evidence: Evidence = {}): Verdict {
  const { declared, live, shape, history = NO_HISTORY, rules = [], ignoreChanges = [] } = given;
  const { facts = {}, admitted } = evidence;
  const writers = writersOf(declared, live, given.trust ?? {});
  const hasDeployer = writers.some(({ role }) => role === "deployer");
  const afterDryRun = remainingAfter(admitted, given);
  let wantsEvidence = false;

  /** What the cluster's own rules, a dry run or the stored object say in a difference's favour. */
  function byEvidence(difference: Difference): Outcome | undefined {
    const reason = asBuiltInAdmission(difference, declared, live, facts);
    if (reason) return explained("admission", reason);
    if (given.stored && wasAdmitted(difference, given))
      return explained("admission", "admitted so when it was deployed");
    // In a program, a new field may be waiting for a CRD that the same run updates.
    if (difference.notInSchema && (given.fromManifest || history(difference.declaredAt) === "same"))
      return explained("admission", "the server has no such field, and drops it");
    wantsEvidence = true;
    return admitted && !afterDryRun(difference) ? explained("admission", admissionReason(difference, live)) : undefined;
  }

  /** The deployer wrote it, or nobody did: it is admission's, unless the declaration has changed. */
  function deployed(difference: Difference, owners: Writer[]): Outcome {
    const situation = { difference, declared, live, writers };
    const unowned = owners.length === 0 && difference.change === "added";
    // Whoever applies `clusterIP: ""` owns the address that is then allocated.
    const leftBlank = difference.change === "added" && valueAt(declared, difference.declaredAt) !== undefined;
    const mayBeJob = unowned || leftBlank || isHeldBinding(difference, live);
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
    if (!writer || (!hasDeployer && mayHaveCopied(writer, writers, declared)) || isSentBack(difference, writer, live)) {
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
      unrepairable: unrepairable(difference, { declared, live }, facts),
      note:
        evidence.noDryRun && dryRunCouldTell
          ? `a dry run might have explained it, but ${evidence.noDryRun}`
          : undefined,
    };
  }

  /** Someone scaled it and left no record, so only an autoscaler that targets it can speak for it. */
  function scaled(difference: Difference): Outcome {
    const autoscaler = autoscalerOf(live, facts);
    if (autoscaler && (difference.live !== 0 || scalesToZero(autoscaler)))
      return explained("controller", `scaled by HorizontalPodAutoscaler ${autoscaler.metadata.name}`);
    const outcome = suspect(difference, []);
    if (outcome.is !== "drift") return outcome;
    return facts.autoscalers || difference.live === 0
      ? { ...outcome, maybePending: false }
      : explained("controller", "scaled, perhaps by an autoscaler that these credentials may not list");
  }

  /** Whether the program has changed a list that is owned as one value, so that any difference in it may be its own. */
  function isInChangedList({ declaredAt, atomicFrom }: Difference): boolean {
    return atomicFrom !== Infinity && history(declaredAt.slice(0, atomicFrom)) === "changed";
  }

  function byOwners(difference: Difference, owners: Writer[]): Outcome {
    const situation = { difference, declared, live, writers };
    const { change, harmless } = difference;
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
      (outsiders.length > 0 || owners.length === 0 ? asControllersJob(situation, outsiders) : undefined) ??
      (outsiders.length > 0 && isInChangedList(difference) ? asControllersList(situation, outsiders) : undefined);
    const contested = !given.partial && !job && outsiders.some(({ role }) => role === "unknown");
    if (past === "changed" && !contested) return { is: "pending", certain: true };
    const isRecorded = isOnRecord(difference, writers, live);
    if (job && (outsiders.length > 0 || isRecorded)) return explained("controller", job);

    if (change === "added" && isMetadata(difference)) {
      const controller = outsiders.find(({ role }) => role === "unknown");
      if (controller) return explained("controller", `added by ${controller.name}`);
    }
    const counter = asCounter(situation);
    if (counter) return explained("controller", counter);
    if (outsiders.length > 0) return suspect(difference, outsiders);
    const isScaled = owners.length === 0 && mayBeScaled(difference, live) && !cannotBeEdited(difference, live);
    // One replica is also the default, which a declaration may only now be replacing.
    if (isScaled && (difference.live !== 1 || past === "same")) return scaled(difference);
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
    else outcome = byOwners(difference, authorsOf(difference, owners, writers));
    const rule =
      outcome.is === "drift" ? ruleCovering(rules, difference, [outcome.writer?.name ?? UNRECORDED]) : undefined;
    const whole: Judged = Object.assign({ owners }, difference, rule ? explained("rule", rule.reason) : outcome);

    // A field that is set on its own brings the struct around it.
    if (whole.is === "drift" && typeof difference.path.at(-1) === "string" && rules.length + ignoreChanges.length > 0) {
      const parts = difference.parts?.flatMap(decide) ?? [];
      const ignoredPart = parts.find((part) => part.is === "explained" && part.cause === "rule");
      if (ignoredPart?.is === "explained" && parts.every(({ is }) => is === "explained")) {
        return [Object.assign({ owners }, difference, explained("rule", ignoredPart.reason))];
      }
    }

    // What admission or the deployer added may since have been edited inside.
    const mayHideEdits = outcome.is === "pending" || (outcome.is === "explained" && outcome.cause === "admission");
    if (!difference.parts || !mayHideEdits) return [whole];
    const touched =
      writers.some((writer) => isOutsider(writer) && claimOf(writer.entry, difference)) ||
      !isOnRecord(difference, writers, live);
    if (!touched || asBuiltInAdmission(difference, declared, live, facts)) return [whole];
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

function isMetadata({ path }: Difference): boolean {
  return (
    path[0] === "metadata" ||
    (path.at(-3) === "metadata" && ["labels", "annotations"].some((name) => path.at(-2) === name))
  );
}
