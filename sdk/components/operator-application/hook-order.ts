import { tierOf } from "../../kube/creation-order";
import { compareHooks } from "../../kube/helm-hooks";
import { podSpecLocation } from "../../kube/kinds";
import { groupOf, leavesOf, valueAt } from "../../kube/object";
import { mapDeferred } from "../../pulumi/outputs";
import type { OperatorManifest } from "./args";
import { nameOf, type Member } from "./members";

export function hookOrder(a: Member, b: Member): number {
  const ranked = (member: Member) => ({ kind: member.manifest.kind, name: nameOf(member), weight: member.weight ?? 0 });
  return compareHooks(ranked(a), ranked(b));
}

/** The plain values of a manifest's Pod spec, each with its place. */
export function podValues(manifest: OperatorManifest): [path: string, value: string][] {
  const at = podSpecLocation(manifest);
  if (!at) return [];
  const spec = mapDeferred(manifest.spec, () => undefined);
  return leavesOf(valueAt({ spec }, at)).map(([steps, value]) => [steps.join("."), value]);
}

/** Where a Pod spec names an object that it cannot start without. */
const REFERENCES: Record<string, RegExp> = {
  ServiceAccount: /^serviceAccount(Name)?$/,
  Secret: /(\.secretName|\.secret(Ref|KeyRef)?\.name|^imagePullSecrets\.\d+\.name)$/,
  ConfigMap: /\.configMap(Ref|KeyRef)?\.name$/,
  PersistentVolumeClaim: /\.claimName$/,
  PriorityClass: /^priorityClassName$/,
};

/** The names of the objects of a kind that a manifest's Pods need. */
export function referencesOf(manifest: OperatorManifest, kind: string): string[] {
  const place = Object.hasOwn(REFERENCES, kind) ? REFERENCES[kind] : undefined;
  return place ? podValues(manifest).flatMap(([path, value]) => (place.test(path) ? value : [])) : [];
}

/** Those of the others that a hook's Pods need: the objects that they name, and with an account the RBAC. */
function neededBy<T extends Member>({ manifest }: Member, others: T[]): T[] {
  const named = others.filter((other) => referencesOf(manifest, other.manifest.kind).includes(nameOf(other)));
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
