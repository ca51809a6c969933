import { groupBy } from "../kube/lookup";
import { describeRef, type ObjectRef } from "../kube/object";
import type { Choice } from "./choice";

export type Chosen = Choice & { ref: ObjectRef };

const MOST_REASONS = 8;
const MOST_NAMES = 10;

/** A few lines on what a selection left out, and on what it took in spite of a doubt. */
export function summarizeChoices(chosen: readonly Chosen[]): string[] {
  const left = chosen.filter(({ takes }) => !takes);
  const doubts = byReason(chosen.filter(({ takes, reason }) => takes && reason));
  const named = byReason(left.filter(({ isNamed }) => isNamed));
  const counted = byReason(left.filter(({ isNamed }) => !isNamed));
  const rest = counted.slice(MOST_REASONS).flatMap(([, some]) => some);
  return [
    ...(left.length > 0 ? ["Left out:"] : []),
    ...counted.slice(0, MOST_REASONS).map(([reason, some]) => `  ${countsOf(some)}: ${reason}`),
    ...(rest.length > 0 ? [`  ${countsOf(rest)}: for other such reasons`] : []),
    ...named.map(([reason, some]) => `  ${namesOf(some)}: ${reason}`),
    ...doubts.map(([reason, some]) => `warning: Exported, but ${reason}: ${namesOf(some)}.`),
  ];
}

/** The largest group first. */
function groups(chosen: readonly Chosen[], keyOf: (it: Chosen) => string): [string, Chosen[]][] {
  return [...groupBy(chosen, keyOf)].sort(
    ([a, some], [b, others]) => others.length - some.length || a.localeCompare(b),
  );
}

function byReason(chosen: readonly Chosen[]): [string, Chosen[]][] {
  return groups(chosen, ({ reason = "" }) => reason);
}

function countsOf(chosen: readonly Chosen[]): string {
  return groups(chosen, ({ ref }) => ref.kind)
    .map(([kind, { length }]) => `${kind} (${length})`)
    .join(", ");
}

function namesOf(chosen: readonly Chosen[]): string {
  const names = chosen.slice(0, MOST_NAMES).map(({ ref }) => describeRef(ref));
  return names.join(", ") + (chosen.length > MOST_NAMES ? ` and ${chosen.length - MOST_NAMES} more` : "");
}
