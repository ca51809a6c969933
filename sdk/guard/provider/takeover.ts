import type { Difference } from "../../drift/compare/compare";
import { KEPT_PREFIX } from "../../drift/stored/annotations";
import { fieldsAt, ownedPathOf, unionOfAll, unionOfFields, withoutFields } from "../../kube/managed-fields";
import type { ManagedFieldsEntry } from "../../kube/object";

/**
 * Before each update, the provider (4.0 and later) takes over these managers' fields, and its apply then removes their
 * additions. So an ignored `kubectl set env` would go with the next change of the image.
 */
export function isTakenOver({ manager = "", subresource }: ManagedFieldsEntry): boolean {
  return !subresource && (manager.startsWith("kubectl") || manager.startsWith("before-first-apply"));
}

/** managedFields with some differences moved to `plumbline-kept:` managers, which the provider does not take over. */
export function protectFromTakeover(
  entries: readonly ManagedFieldsEntry[],
  differences: readonly Difference[],
): ManagedFieldsEntry[] {
  let result = [...entries];
  for (const entry of entries.filter(isTakenOver)) {
    const { fieldsV1 = {} } = entry;
    const places = differences.map((it) => ownedPathOf(entry, it)?.keys).filter((keys) => keys !== undefined);
    if (places.length === 0) continue;
    const [kept, rest] = [unionOfAll(places.map((keys) => fieldsAt(fieldsV1, keys))), withoutFields(fieldsV1, places)];
    const manager = `${KEPT_PREFIX}${entry.manager}`;
    const earlier = result.find((other) => other.manager === manager && other.apiVersion === entry.apiVersion);
    result = [
      ...result.filter((other) => other !== entry && other !== earlier),
      ...(rest ? [{ ...entry, fieldsV1: rest }] : []),
      { ...entry, manager, operation: "Update", fieldsV1: unionOfFields(earlier?.fieldsV1, kept) },
    ];
  }
  return result;
}

/** The same entry under a name that the provider does not take over. */
export function asKept(entry: ManagedFieldsEntry): ManagedFieldsEntry {
  return isTakenOver(entry) ? { ...entry, manager: `${KEPT_PREFIX}${entry.manager}`, operation: "Update" } : entry;
}
