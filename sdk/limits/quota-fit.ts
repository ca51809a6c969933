import { field, textAt, valueAt, type KubeObject } from "../kube/object";
import { formatQuantity, type Quantity } from "../kube/quantity";
import { hasUnknowns } from "../kube/unknown";
import { MASK } from "../secrets/secret-set";
import { readAmounts, readResourceList } from "./amounts";
import { nameOf } from "./explain";
import type { PodCount } from "./pod-count";
import { possiblePods } from "./predict";
import {
  claimUsage,
  containersLacking,
  isInScope,
  podUsage,
  SCOPE_FIELDS,
  scopesOf,
  type AdmittedPod,
  type Usage,
} from "./quota-usage";

/** What a workload asks of its namespace's quotas. */
export interface Demand {
  podSpec: unknown;
  limitRanges: readonly unknown[];
  count: PodCount;
  /** The Pods that it has now, which `status.used` includes. Undefined if they may not be read. */
  ownPods: readonly KubeObject[] | undefined;
  /** The claims that a StatefulSet has yet to create. */
  newClaims?: readonly unknown[];
  /** Whether its amounts and counts must stay out of the messages. */
  secret?: boolean;
}

/** One resource of one quota, in billionths. */
interface Budget {
  name: string;
  hard: Quantity;
  used: bigint;
}

/** One resource of one quota, as it stands for a workload's Pods. */
interface Room extends Budget {
  /** What a new Pod takes. */
  each: bigint;
  /** What each of the workload's present Pods takes. */
  present: bigint[];
  /** What others leave. */
  free: bigint;
}

/** Why a workload does not fit a ResourceQuota. Nothing is said that depends on an unknown value. */
export function quotaWarnings(quota: unknown, demand: Demand): string[] {
  const { podSpec: spec, limitRanges, count } = demand;
  const isScoped = scopesOf(quota).length > 0;
  if (count.steady === 0 || (isScoped && SCOPE_FIELDS.some((key) => hasUnknowns(field(spec, key))))) return [];
  const budgets = budgetsOf(quota);
  // Where LimitRanges disagree, only what is wrong with every Pod that they may make is worth a warning.
  const outcomes = possiblePods(spec, limitRanges).map((amounts) => ofPods(quota, budgets, { spec, amounts }, demand));
  const sure = outcomes.every((found) => found.length > 0) ? (outcomes[0] ?? []) : [];
  const subject = `ResourceQuota ${JSON.stringify(textAt(quota, "metadata", "name") ?? "")}`;
  return [...sure, ...(isScoped ? [] : ofClaims(budgets, demand))].map((sentence) => `${subject} ${sentence}`);
}

function budgetsOf(quota: unknown): Budget[] {
  const used = new Map(readResourceList(valueAt(quota, ["status", "used"])));
  return readResourceList(valueAt(quota, ["spec", "hard"])).flatMap(([name, hard]) =>
    hard ? [{ name, hard, used: used.get(name)?.nanos ?? 0n }] : [],
  );
}

/** The first that finds anything is the one to put right first. */
const POD_RULES = [withoutValues, beyondRoom, withoutRoomToSurge];

function ofPods(quota: unknown, budgets: Budget[], pod: AdmittedPod, demand: Demand): string[] {
  if (!isInScope(quota, pod)) return [];
  const usage = podUsage(pod);
  const own = demand.ownPods
    ?.map(({ spec }) => ({ spec, amounts: readAmounts(spec) }))
    .filter((it) => isInScope(quota, it))
    .map(podUsage);
  const rooms = budgets.map((budget): Room => {
    const present = (own ?? []).map((it) => amountIn(it, budget));
    // Without its own Pods, nothing tells their share from others'.
    const others = own ? atLeastZero(budget.used - sum(present)) : 0n;
    return { ...budget, each: amountIn(usage, budget), present, free: atLeastZero(budget.hard.nanos - others) };
  });
  return POD_RULES.map((rule) => rule(rooms, demand, pod)).find((found) => found.length > 0) ?? [];
}

function withoutValues(rooms: Room[], { secret = false }: Demand, { amounts }: AdmittedPod): string[] {
  const lacks = rooms.flatMap(({ name }) => {
    const containers = containersLacking(name, amounts).map((it) => nameOf(it, secret));
    return containers.length > 0 ? [`${name} for ${containers.join(" and ")}`] : [];
  });
  const ways = "Declare what is missing, or give the namespace a LimitRange with defaults.";
  return lacks.length > 0 ? [`will refuse its Pods, since it needs ${lacks.join("; ")}. ${ways}`] : [];
}

function beyondRoom(rooms: Room[], { count: { steady }, secret }: Demand): string[] {
  return rooms
    .filter(({ each, free }) => each * BigInt(steady) > free)
    .map((room) => {
      const fits = `has room for ${shown(room.free / room.each, secret)} of its ${pods(steady, secret)}`;
      const needs = shortfall(room, room.each * BigInt(steady), room.free, secret);
      return `${fits}: ${needs}. Raise the quota, or ask for less.`;
    });
}

function withoutRoomToSurge(rooms: Room[], { count: { steady, surge, needsSurge }, secret }: Demand): string[] {
  return rooms.flatMap((room) => {
    // A rollout starts beside the present Pods, which may be larger than the new ones.
    const larger = room.present.filter((it) => it > room.each).slice(0, steady);
    const before = sum(larger) + room.each * BigInt(steady - larger.length);
    const peak = before + room.each * BigInt(surge);
    if (surge === 0 || room.each === 0n || peak <= room.free) return [];
    const outcome = needsSurge && before + room.each > room.free ? "never finish" : "be held up";
    return [
      `has no room for the surge of a rollout, ${shown(surge, secret)} beside its ${pods(steady, secret)}: ` +
        `${shortfall(room, peak, room.free, secret)}. A rollout would ${outcome}. ` +
        "Raise the quota, or lower maxSurge and raise maxUnavailable.",
    ];
  });
}

function ofClaims(budgets: Budget[], { newClaims = [], secret }: Demand): string[] {
  const usages = newClaims.map(claimUsage);
  return budgets.flatMap((budget) => {
    const needed = sum(usages.map((it) => amountIn(it, budget)));
    const free = atLeastZero(budget.hard.nanos - budget.used);
    if (needed <= free) return [];
    return [
      `has no room for its new claims: ${shortfall(budget, needed, free, secret)}. Raise the quota, or ask for less.`,
    ];
  });
}

function shortfall({ name, hard }: Budget, needed: bigint, free: bigint, secret?: boolean): string {
  const amount = (nanos: bigint) => shown(formatQuantity({ ...hard, nanos }), secret);
  return `that takes ${amount(needed)} of ${name}, and ${amount(free)} of the quota's ${amount(hard.nanos)} is left for it`;
}

function pods(count: number, secret?: boolean): string {
  return count === 1 && !secret ? "1 Pod" : `${shown(count, secret)} Pods`;
}

function shown(value: string | number | bigint, secret?: boolean): string {
  return secret ? MASK : String(value);
}

function amountIn(usage: Usage, { name }: Budget): bigint {
  return usage.get(name)?.nanos ?? 0n;
}

function sum(amounts: readonly bigint[]): bigint {
  return amounts.reduce((total, it) => total + it, 0n);
}

function atLeastZero(amount: bigint): bigint {
  return amount < 0n ? 0n : amount;
}
