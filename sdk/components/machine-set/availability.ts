import { isSameValue, listAt, textAt, valueAt, type KubeObject } from "../../kube/object";
import { countIn, isOpenShift, machineSpecOf, wantedMachines } from "./manifests";
import { peek } from "./partly-known";

/** A live set, as its status and its revisions describe it. */
interface Progress {
  set: KubeObject;
  wanted: number;
  existing: number;
  available: number;
  upToDate: number;
  /** Whether its controller replaces the machines of an older template. */
  rolls: boolean;
  oldRevisions: KubeObject[];
}

/** The fields of a machine's spec for which Cluster API makes a new revision. */
const ROLLOUT_FIELDS = ["version", "bootstrap", "infrastructureRef", "failureDomain"];

function hasMachinesOfOldTemplate(revision: KubeObject, set: KubeObject): boolean {
  const isCurrent = (key: string) => isSameValue(peek(machineSpecOf(revision), key), peek(machineSpecOf(set), key));
  const counts = [countIn(revision, "spec", "replicas"), countIn(revision, "status", "replicas")];
  return !ROLLOUT_FIELDS.every(isCurrent) && counts.some((count = 0) => count > 0);
}

export function rolls(set: KubeObject): boolean {
  return !isOpenShift(set) && textAt(set, "spec", "rollout", "strategy", "type") !== "OnDelete";
}

function progressOf(set: KubeObject, revisions: readonly KubeObject[]): Progress {
  const count = (key: string) => countIn(set, "status", key) ?? 0;
  return {
    set,
    wanted: wantedMachines(set),
    existing: count("replicas"),
    available: count("availableReplicas"),
    upToDate: count("upToDateReplicas"),
    rolls: rolls(set),
    oldRevisions: revisions.filter((revision) => hasMachinesOfOldTemplate(revision, set)),
  };
}

/** Each says why a set is not available yet, or passes. */
const RULES: Record<string, (progress: Progress) => string | false> = {
  deleted: ({ set }) => set.metadata.deletionTimestamp !== undefined && "is being deleted",
  stale({ set, wanted, existing }) {
    const [observed, { generation = 1 }] = [countIn(set, "status", "observedGeneration"), set.metadata];
    if (wanted + existing === 0 || (observed ?? 0) >= generation) return false;
    return observed === undefined
      ? `has no status from its controller, with ${wanted} machines wanted`
      : `has the status of generation ${observed}, and is at generation ${generation}`;
  },
  rolling: ({ rolls, wanted, existing, available, upToDate }) =>
    rolls &&
    upToDate < existing &&
    `has ${upToDate} of ${wanted} machines up to date, ${existing - upToDate} old, and ${available} available`,
  unavailable: ({ wanted, available }) => available < wanted && `has ${available} of ${wanted} machines available`,
  // A deployment adds up its revisions' counts, which call old machines up to date until each has been looked at again.
  notBegun: ({ rolls, oldRevisions }) =>
    rolls &&
    oldRevisions.length > 0 &&
    `still has old machines in MachineSet ${oldRevisions.map(({ metadata }) => metadata.name).join(", ")}`,
};

function isPaused(set: KubeObject): boolean {
  return (
    valueAt(set, ["spec", "paused"]) === true ||
    textAt(set, "metadata", "annotations", "cluster.x-k8s.io/paused") !== undefined ||
    listAt(set, "status", "conditions").some((it) => textAt(it, "type") === "Paused" && textAt(it, "status") === "True")
  );
}

/**
 * Why a set does not have all its machines, in words that follow its name. Undefined if it has.
 * @param revisions the MachineSets of a MachineDeployment
 */
export function whyUnavailable(set: KubeObject | undefined, revisions: readonly KubeObject[] = []): string | undefined {
  if (set === undefined) return "does not exist";
  const progress = progressOf(set, revisions);
  const reason = Object.values(RULES)
    .map((rule) => rule(progress))
    .find((found) => found !== false);
  return reason && (isPaused(set) ? `is paused, and ${reason}` : reason);
}

/** The conditions that mean trouble when they are true. Any other does when it is not. */
const BAD_WHEN_TRUE = ["Paused", "RollingOut", "ScalingUp", "ScalingDown", "Remediating", "Deleting"];

/** What the controller says is wrong with a set, or with one of OpenShift's Machines. */
export function complaintsOf(object: KubeObject): string[] {
  const conditions = listAt(object, "status", "conditions").flatMap((condition) => {
    const [type = "", status, message] = ["type", "status", "message"].map((key) => textAt(condition, key));
    return message && BAD_WHEN_TRUE.includes(type) === (status === "True") ? [`${type} is ${status}: ${message}`] : [];
  });
  return [textAt(object, "status", "errorMessage") || [], conditions].flat();
}
