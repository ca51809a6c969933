import { describeRef, type ObjectRef } from "../../kube/object";

/** A set that the stack has. A single Machine counts as a set of one. */
export interface OldSet {
  ref: ObjectRef;
  /** The number that it was declared with. */
  replicas?: number;
  machines: number;
}

/** A set that the program declares. */
export interface NewSet {
  /** Undefined if a preview does not know it. */
  ref?: ObjectRef;
  /** Undefined if the autoscaler decides, or a preview does not know. */
  replicas?: number;
  /** The machines that it gets if it is created. */
  start: number;
  /** The set that it updates in place. */
  updates?: OldSet;
}

export interface CapacityChange {
  before: OldSet[];
  after: NewSet[];
  isSingle: boolean;
  waits: boolean;
  autoscales: boolean;
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const machines = (count: number) => `${count} machine${count === 1 ? "" : "s"}`;

function deletedSets({ before, after }: CapacityChange): OldSet[] {
  return before.filter((old) => !after.some(({ updates }) => updates === old));
}

function keptOf({ updates, replicas = Infinity }: NewSet): number {
  return Math.min(updates?.machines ?? 0, replicas);
}

function grows({ updates, replicas }: NewSet): boolean {
  return updates === undefined || (replicas ?? 0) > (updates.replicas ?? Infinity);
}

/** How far the pool falls, if that is below both what it has and what it is to have. */
function fall(change: CapacityChange, lowest: number): string | undefined {
  const { before, after } = change;
  const now = sum(before.map((old) => old.machines));
  if (lowest >= Math.min(now, sum(after.map(({ replicas = Infinity }) => replicas)))) return undefined;
  const losses = [
    ...deletedSets(change).map((old) => ({ old, left: 0, how: "is deleted" })),
    ...after.flatMap((set) => (set.updates ? [{ old: set.updates, left: keptOf(set), how: "shrinks" }] : [])),
  ].filter(({ old, left }) => left < old.machines);
  const list = losses.map(({ old, left, how }) => `${describeRef(old.ref)} ${how} (${old.machines} to ${left})`);
  return `capacity drops from ${machines(now)} to ${lowest}, as ${list.join(" and ")}`;
}

const RULES: Record<string, (change: CapacityChange) => string[]> = {
  deletedUnderOldResource(change) {
    const declared = change.after.flatMap(({ ref }) => (ref && !change.isSingle ? [describeRef(ref)] : []));
    return deletedSets(change)
      .filter(({ ref }) => declared.includes(describeRef(ref)))
      .map(
        (old) =>
          `${describeRef(old.ref)} belongs to a resource that this update removes, so it would be deleted with its ` +
          `${machines(old.machines)}, even with waitForMachines. Give the component's old name in aliases, or the pool another name.`,
      );
  },
  machineReplaced: (change) =>
    (change.isSingle ? deletedSets(change) : []).map(
      ({ ref }) =>
        `capacity drops from 1 machine to 0, as ${describeRef(ref)} is deleted before its replacement is available. ` +
        "A MachineSet with waitForMachines keeps a machine until then.",
    ),
  notWaiting(change) {
    const { after, isSingle, waits } = change;
    if (isSingle || waits || (deletedSets(change).length === 0 && !after.some(grows))) return [];
    const drop = fall(change, sum(after.map(keptOf)));
    return drop ? [`${drop} before new machines are available. Set waitForMachines: true to wait for them first.`] : [];
  },
  autoscaledFromLess(change) {
    if (!change.waits || !change.autoscales) return [];
    const drop = fall(change, sum(change.after.map((set) => (set.updates ? keptOf(set) : set.start))));
    const why = "waitForMachines waits only for the machines that the autoscaler has asked for";
    return drop ? [`${drop}: ${why}. Deploy this change with a fixed size, and then go back to autoscaling.`] : [];
  },
};

/** Warnings of machines that go before others can take their place. A smaller size alone brings none. */
export function capacityWarnings(change: CapacityChange): string[] {
  const found = Object.values(RULES).map((rule) => rule(change));
  return found.find((warnings) => warnings.length > 0) ?? [];
}
