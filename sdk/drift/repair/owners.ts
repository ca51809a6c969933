import { groupBy } from "../../kube/lookup";
import { declaredPartOf, fieldsAt, ownedPathOf, unionOfAll, withoutFields } from "../../kube/managed-fields";
import { withValueAt, type Fields, type KubeObject, type ManagedFieldsEntry } from "../../kube/object";
import { isForeign } from "../field-managers";
import { serverAssigned } from "../judge/rules/deployment";
import type { Judged, Verdict } from "../judge/verdict";
import { conditionalPatch, type PatchOperation, type RepairPlan } from "./plan";

/** What makes two entries of managedFields one manager's. */
const IDENTITY = ["manager", "operation", "apiVersion", "subresource"] as const;

/**
 * managedFields in which those who made these differences own them again.
 * @param renamed gives the entry under which a writer is to be recorded
 */
export function withOwnersOf(
  entries: readonly ManagedFieldsEntry[],
  differences: readonly Judged[],
  renamed = (entry: ManagedFieldsEntry): ManagedFieldsEntry => entry,
): ManagedFieldsEntry[] {
  const added = differences.flatMap((difference) =>
    difference.owners.filter(isForeign).flatMap(({ entry }) => {
      const owned = ownedPathOf(entry, difference);
      return entry.fieldsV1 && owned ? { ...renamed(entry), fieldsV1: fieldsAt(entry.fieldsV1, owned.keys) } : [];
    }),
  );
  return withEntries(entries, added);
}

/** With more entries, each of which is merged into the same manager's if there is one. */
function withEntries(
  entries: readonly ManagedFieldsEntry[],
  added: readonly ManagedFieldsEntry[],
): ManagedFieldsEntry[] {
  const managerOf = (entry: ManagedFieldsEntry): string => JSON.stringify(IDENTITY.map((key) => entry[key]));
  const merged = (own: ManagedFieldsEntry, more: ManagedFieldsEntry[]): ManagedFieldsEntry =>
    more.length === 0 ? own : { ...own, fieldsV1: unionOfAll([own, ...more].map(({ fieldsV1 }) => fieldsV1)) };
  const waiting = groupBy(added, managerOf);
  const old = entries.map((entry) => {
    const more = waiting.get(managerOf(entry)) ?? [];
    waiting.delete(managerOf(entry));
    return merged(entry, more);
  });
  return [...old, ...[...waiting.values()].map(([first, ...more]) => merged(first, more))];
}

/** An entry's fields without these differences' places. Undefined if nothing is left. */
function fieldsWithout(entry: ManagedFieldsEntry, differences: readonly Judged[]): Fields | undefined {
  const places = differences.map((it) => ownedPathOf(entry, it)?.keys).filter((keys) => keys !== undefined);
  return entry.fieldsV1 && withoutFields(entry.fieldsV1, places);
}

/**
 * A repair inside an atomic list comes to own all of it. Without this patch, a controller's work there would then pass
 * for an earlier value of the deployer's.
 */
export function keepControllersPatch({ explained, drift }: Verdict, repaired: KubeObject): PatchOperation[] {
  const work = [...explained.filter(({ cause }) => cause === "controller"), ...drift.filter(({ spared }) => spared)];
  const inLists = work.filter(({ atomicFrom }) => atomicFrom !== Infinity);
  const entries = repaired.metadata.managedFields;
  return conditionalPatch(
    repaired,
    withValueAt(repaired, ["metadata", "managedFields"], entries && withOwnersOf(entries, inLists)),
  );
}

/**
 * The field manager of a repair that shares an atomic list or map with an edit that stays. The write takes all of that
 * value, so under the deployer's name a run that was cut short would leave the edit passing for the deployer's own.
 */
export const INTERIM_MANAGER = "plumbline-repair";

/** Whether a repair writes an atomic value in which an edit stays. */
export function writesBesideEdit(verdict: Verdict, plan: RepairPlan): boolean {
  const valueOf = ({ liveAt, atomicFrom }: Judged): string => JSON.stringify(liveAt.slice(0, atomicFrom));
  const written = new Set(plan.repaired.map(valueOf));
  return stayingInAtomicValues(verdict, plan).some((edit) => written.has(valueOf(edit)));
}

/** Ignored or still drift. A value that was removed as a whole has no owner, and must get none. */
function stayingInAtomicValues({ explained }: Verdict, { left }: RepairPlan): Judged[] {
  return [...explained.filter(({ cause }) => cause === "rule"), ...left].filter(
    ({ atomicFrom, owners }) => atomicFrom !== Infinity && (owners.length === 0 || owners.some(isForeign)),
  );
}

/** Ends the interim manager's entry: the values with edits go back to their writers, and the rest to the plan's manager. */
export function returnOwnersPatch(verdict: Verdict, plan: RepairPlan, repaired: KubeObject): PatchOperation[] {
  const entries = repaired.metadata.managedFields ?? [];
  const interim = entries.find(({ manager }) => manager === INTERIM_MANAGER);
  if (interim === undefined) return [];
  // Someone who has written such a value since then keeps it.
  const taken = stayingInAtomicValues(verdict, plan).filter((edit) => ownedPathOf(interim, edit));
  const fieldsV1 = fieldsWithout(interim, taken);
  const others = entries.filter((entry) => entry !== interim);
  const handedOver = fieldsV1 ? withEntries(others, [{ ...interim, manager: plan.fieldManager, fieldsV1 }]) : others;
  return conditionalPatch(
    repaired,
    withValueAt(repaired, ["metadata", "managedFields"], withOwnersOf(handedOver, taken)),
  );
}

/**
 * Whoever applies or creates a copy of an object owns all of it. Helm 4 does not force its apply, so its next change to
 * a declared field would conflict. And once the deployer owns something again, a copied `clusterIP` would pass for an
 * edit. This patch leaves people only their own differences that stay.
 */
export function disownCopiesPatch(
  { declared, managers, explained, drift }: Verdict,
  deployer: Pick<ManagedFieldsEntry, "manager" | "operation">,
  repaired: KubeObject,
): PatchOperation[] {
  const byHand = managers
    .filter(({ role }) => role === "person" || role === "script")
    .map(({ entry }) => entry.manager);
  const isByHand = ({ manager, subresource }: ManagedFieldsEntry): boolean => !subresource && byHand.includes(manager);
  const isClusters = ({ cause, rule }: Judged<"explained">): boolean =>
    cause === "nothing" || cause === "admission" || rule === serverAssigned.id;
  const staying = [...explained.filter((it) => !isClusters(it)), ...drift.filter((it) => it.unrepairable)];
  const declaredShareOf = (entry: ManagedFieldsEntry): Fields =>
    declaredPartOf(fieldsWithout(entry, staying) ?? {}, declared);
  const entries = repaired.metadata.managedFields ?? [];
  const shares = entries
    .filter(isByHand)
    .map(declaredShareOf)
    .filter((share) => Object.keys(share).length > 0);
  if (shares.length === 0) return [];

  const own = entries.find(
    (it) => it.manager === deployer.manager && it.operation === deployer.operation && !it.subresource,
  );
  const fieldsV1 = unionOfAll([own?.fieldsV1, ...shares]);
  const deployers = { apiVersion: repaired.apiVersion, fieldsType: "FieldsV1", ...own, ...deployer, fieldsV1 };
  const others = entries.filter((entry) => entry !== own && !isByHand(entry));
  const managedFields = withOwnersOf([deployers, ...others], staying);
  return conditionalPatch(repaired, withValueAt(repaired, ["metadata", "managedFields"], managedFields));
}
