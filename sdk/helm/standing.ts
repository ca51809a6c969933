import { isDeepStrictEqual } from "node:util";
import { describeRef, keyOfObject, refOf, type KubeObject } from "../kube/object";
import { changedInputs, haveSameInputs, type ReleaseChange } from "./changes";
import type { ReleaseRecord } from "./record";
import { describeUnfinished, isByPulumi, type Revision } from "./revision";
import type { StoredRelease } from "./stored-release";

/** A revision, with what its record holds. */
export interface Opened {
  revision: Revision;
  record: ReleaseRecord;
  objects: KubeObject[];
}

/** What is known of a release that exists. */
export interface Facts {
  history: readonly Revision[];
  newest: Opened;
  /** Absent for a release that no stack declares. */
  stored?: StoredRelease;
  /** Where someone else has deployed the newest revision: the last one that the stack deployed or accepted. */
  former?: Opened;
}

/** Whether a release itself is as it should be. Nothing here is masked. */
export interface Standing {
  rule: string;
  /** The status while the changes stand. Ignore rules may yet cover them. */
  status: "clean" | "drifted" | "pending" | "unchecked";
  changes?: ReleaseChange[];
  /** What has happened, and the way on. */
  notice?: string;
  /** Why its objects are not repaired, if they are not. */
  frozen?: string;
}

const MOST_OBJECTS_NAMED = 3;
const NOT_THE_STACKS = "the release is not as the stack deployed it";

/** The first that answers decides. */
const RULES: Record<string, (facts: Facts) => Omit<Standing, "rule"> | false | undefined> = {
  "unfinished-by-hand": (facts) => {
    const { newest, stored } = facts;
    if (!stored || isByPulumi(newest.revision) || newest.revision.status === "deployed") return false;
    const changes = [statusChange(newest.revision), ...changesByHand(facts, stored)];
    return { status: "drifted", changes, notice: `${unfinished(facts)} ${wayBack(facts)}`, frozen: NOT_THE_STACKS };
  },

  unfinished: (facts) => {
    const { history, newest, stored } = facts;
    const { status, number } = newest.revision;
    if (status === "deployed") return false;
    const deployed = history.findLast((it) => it.status === "deployed");
    const isStacks = !stored || (stored.revision === number && deployed && isByPulumi(deployed));
    const frozen = status !== "failed" ? `the release is ${status}` : isStacks ? undefined : NOT_THE_STACKS;
    return { status: "pending", changes: [statusChange(newest.revision)], notice: unfinished(facts), frozen };
  },

  "no-stack": ({ stored }) => !stored && { status: "clean" },

  "by-hand": (facts) => {
    const { newest, stored } = facts;
    if (!stored || isByPulumi(newest.revision)) return false;
    const changes = changesByHand(facts, stored);
    const notice = `Revision ${newest.revision.number} was deployed outside Pulumi, and no patch undoes that. ${wayBack(facts)}`;
    return changes.length > 0 ? { status: "drifted", changes, notice, frozen: NOT_THE_STACKS } : { status: "clean" };
  },

  // With `atomic`, a failed upgrade is followed by a rollback. The state has the inputs of the one that failed.
  "rolled-back": ({ history, newest: { revision, record }, stored }) => {
    const failed = history.at(-2);
    if (!stored || failed?.status !== "failed" || !isByPulumi(failed)) return false;
    const isStored =
      stored.revision === failed.number || (stored.revision === revision.number && !isAsStored(record, stored));
    const notice = `Revision ${failed.number} failed, and Helm rolled it back. See: ${helmCommand("history", revision)}`;
    return isStored && { status: "pending", changes: [statusChange(failed)], notice };
  },

  "not-in-the-state": ({ newest: { revision, record }, stored }) => {
    if (!stored) return false;
    if (isAsStored(record, stored) && revision.number === stored.revision) return false;
    const notice =
      `Pulumi deployed revision ${revision.number}, but not as the stack's state has it. The state may be behind, or ` +
      "this may be another stack's release or another cluster.";
    return { status: "unchecked", notice, frozen: NOT_THE_STACKS };
  },

  // An upgrade with no values at all reuses the last revision's.
  "values-reused": ({ history, newest, stored }) => {
    const changes =
      stored && !stored.reusesValues && !history.every(isByPulumi) ? changedInputs(newest.record, stored) : [];
    const notice = "Helm has kept these values from an earlier revision. To drop them, set resetValues: true.";
    return changes.length > 0 && { status: "drifted", changes, notice };
  },
};

export function standingOf(facts: Facts): Standing {
  for (const [rule, answer] of Object.entries(RULES)) {
    const found = answer(facts);
    if (found) return { rule, ...found };
  }
  return { rule: "as-deployed", status: "clean" };
}

/** What a revision deployed by hand is compared with. A refresh moves the stored number, so it comes second. */
export function formerRevision(history: readonly Revision[], stored: StoredRelease): Revision | undefined {
  const earlier = history.slice(0, -1).filter(({ status }) => status === "deployed" || status === "superseded");
  return earlier.findLast(isByPulumi) ?? earlier.find(({ number }) => number === stored.revision);
}

/** Helm may have added values from an earlier revision. */
function isAsStored(record: ReleaseRecord, stored: StoredRelease): boolean {
  return changedInputs(record, stored).every(({ change }) => change === "added");
}

function changesByHand({ newest, former }: Facts, stored: StoredRelease): ReleaseChange[] {
  const changed = (name: string, declared: unknown, live: unknown): ReleaseChange[] =>
    declared === live ? [] : [{ at: [name], change: "changed", declared, live }];
  const inputs = [
    ...changed("chart", (former ?? newest).record.chart, newest.record.chart),
    ...changedInputs(newest.record, stored, former && isByPulumi(former.revision) ? former.record : undefined),
  ];
  if (inputs.length > 0) return inputs;
  if (!former) return changed("revision", stored.revision ?? newest.revision.number, newest.revision.number);
  return haveSameInputs(former.record, newest.record) ? manifestChanges(former, newest) : [];
}

/** The same values can render something else: a random password, or a chart that was edited under the same version. */
function manifestChanges(former: Opened, newest: Opened): ReleaseChange[] {
  const [before, after] = [former, newest].map(({ objects }) => new Map(objects.map((it) => [keyOfObject(it), it])));
  const names = [...former.objects, ...newest.objects]
    .filter((it) => !isDeepStrictEqual(before?.get(keyOfObject(it)), after?.get(keyOfObject(it))))
    .map((it) => describeRef({ ...refOf(it), namespace: undefined }));
  const differing = [...new Set(names)];
  const more = differing.length > MOST_OBJECTS_NAMED ? ` and ${differing.length - MOST_OBJECTS_NAMED} more` : "";
  const [declared, live] = [former, newest].map(({ revision }) => `revision ${revision.number}`);
  const note = `in ${differing.slice(0, MOST_OBJECTS_NAMED).join(", ")}${more}`;
  return differing.length > 0 ? [{ at: ["manifest"], change: "changed", declared, live, note }] : [];
}

function statusChange({ status }: Revision): ReleaseChange {
  return { at: ["status"], change: "changed", declared: "deployed", live: status };
}

/** Helm's own description of a failure can quote a Secret, so it is left to `helm history`. */
function unfinished({ newest: { revision } }: Facts): string {
  const isLocked = revision.status.startsWith("pending");
  const lock = isLocked ? " Unless Helm is still running, it is stuck, and blocks every upgrade." : "";
  return `The newest is ${describeUnfinished(revision)}.${lock} See: ${helmCommand("history", revision)}`;
}

function wayBack({ former, newest }: Facts): string {
  const again = "change the Release's description and run pulumi up, which renders the chart again";
  const back = former ? `run: ${helmCommand("rollback", newest.revision, former.revision.number)}` : again;
  return `To keep the change, make it in the program. To go back, ${back}`;
}

function helmCommand(verb: string, { name, namespace, record }: Revision, number?: number): string {
  const driver = record.kind === "ConfigMap" ? "HELM_DRIVER=configmap " : "";
  return `${driver}helm ${verb} ${name}${number === undefined ? "" : ` ${number}`} -n ${namespace}`;
}
