import { unionOfAll } from "../../kube/managed-fields";
import { valueAt, type Fields, type KubeObject, type Location, type ManagedFieldsEntry } from "../../kube/object";

/**
 * managedFields in which the resource's field manager shares the ignored places in a ConfigMap's or Secret's data.
 *
 * The provider (4.25) leaves an ignored place out of the stored inputs if only others own it. The next run would then take
 * a Secret's keys for new ones and replace it, and would not see that the program has dropped a key. For a shared place
 * the provider stores the live value.
 */
export function sharingIgnoredData(
  entries: readonly ManagedFieldsEntry[],
  manager: string,
  live: KubeObject,
  ignored: readonly Location[],
): ManagedFieldsEntry[] {
  const hasData = live.apiVersion === "v1" && ["ConfigMap", "Secret"].includes(live.kind);
  const places = ignored.filter(
    (at) => (at[0] === "data" || at[0] === "binaryData") && valueAt(live, at) !== undefined,
  );
  const own = entries.find((entry) => entry.manager === manager);
  const lacking = places.map((at) => at.map((step) => `f:${step}`)).filter((keys) => !valueAt(own?.fieldsV1, keys));
  if (!hasData || lacking.length === 0) return [...entries];

  const sets = lacking.map((keys) => keys.reduceRight<Fields>((inner, key) => ({ [key]: inner }), {}));
  const fieldsV1 = unionOfAll([own?.fieldsV1, ...sets]);
  const shared = { manager, operation: "Apply", apiVersion: live.apiVersion, fieldsType: "FieldsV1", ...own, fieldsV1 };
  return [...entries.filter((entry) => entry !== own), shared];
}
