import { declaredPartOf, ownedPathOf, splitFields, unionOfFields } from "../../kube/managed-fields";
import { withValueAt, type Fields, type KubeObject, type ManagedFieldsEntry } from "../../kube/object";
import { isForeign } from "../field-managers";
import { serverAssigned } from "../judge/rules/deployment";
import type { Judged, Verdict } from "../judge/verdict";
import { conditionalPatch, type PatchOperation } from "./plan";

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
  const result = [...entries];
  for (const difference of differences) {
    for (const { entry } of difference.owners.filter(isForeign)) {
      const owned = ownedPathOf(entry, difference);
      if (entry.fieldsV1 === undefined || owned === undefined) continue;
      const writer = renamed(entry);
      const index = result.findIndex((other) => IDENTITY.every((key) => other[key] === writer[key]));
      const fieldsV1 = unionOfFields(result[index]?.fieldsV1, splitFields(entry.fieldsV1, owned.keys).taken);
      result[index < 0 ? result.length : index] = { ...(result[index] ?? writer), fieldsV1 };
    }
  }
  return result;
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
  const declaredShareOf = (entry: ManagedFieldsEntry): Fields => {
    const places = staying
      .map((difference) => ownedPathOf(entry, difference)?.keys)
      .filter((keys) => keys !== undefined);
    return declaredPartOf(
      places.reduce((rest, keys) => splitFields(rest, keys).rest ?? {}, entry.fieldsV1 ?? {}),
      declared,
    );
  };
  const entries = repaired.metadata.managedFields ?? [];
  const shares = entries
    .filter(isByHand)
    .map(declaredShareOf)
    .filter((share) => Object.keys(share).length > 0);
  if (shares.length === 0) return [];

  const own = entries.find(
    (it) => it.manager === deployer.manager && it.operation === deployer.operation && !it.subresource,
  );
  const fieldsV1 = [own?.fieldsV1 ?? [], shares].flat().reduce((all, share) => unionOfFields(all, share));
  const deployers = { apiVersion: repaired.apiVersion, fieldsType: "FieldsV1", ...own, ...deployer, fieldsV1 };
  const others = entries.filter((entry) => entry !== own && !isByHand(entry));
  const managedFields = withOwnersOf([deployers, ...others], staying);
  return conditionalPatch(repaired, withValueAt(repaired, ["metadata", "managedFields"], managedFields));
}
