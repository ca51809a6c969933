import { tierOf } from "../../kube/creation-order";
import { compareHooks } from "../../kube/helm-hooks";
import { groupOf } from "../../kube/object";
import { nameOf, type Member } from "./members";
import { needsOf } from "./pod-needs";

export function hookOrder(a: Member, b: Member): number {
  const ranked = (member: Member) => ({ kind: member.manifest.kind, name: nameOf(member), weight: member.weight ?? 0 });
  return compareHooks(ranked(a), ranked(b));
}

/** Those of the others that a hook's Pods need: the objects that they name, and with an account the RBAC. */
function neededBy<T extends Member>({ manifest }: Member, others: T[]): T[] {
  const needs = needsOf(manifest);
  const named = others.filter((it) => needs.some(({ kind, name }) => kind === it.manifest.kind && name === nameOf(it)));
  const hasAccount = named.some((other) => other.manifest.kind === "ServiceAccount");
  const rbac = others.filter((other) => hasAccount && groupOf(other.manifest) === "rbac.authorization.k8s.io");
  const isAccount = (other: T) => Number(tierOf(other.manifest) === "accounts");
  return [...named, ...rbac].sort((a, b) => isAccount(b) - isAccount(a));
}

/**
 * One phase's hooks in Helm's order. Where that would leave a hook waiting for an object that comes after it, the
 * object goes first.
 * @param later the objects that would follow the phase
 */
export function inTurn<T extends Member>(hooks: T[], later: T[]): T[] {
  const sorted = hooks.toSorted(hookOrder);
  const placed = new Set<T>();
  for (const hook of sorted) {
    const waiting = [...sorted, ...later].filter((other) => !placed.has(other));
    for (const member of [...neededBy(hook, waiting), hook]) placed.add(member);
  }
  return [...placed];
}
