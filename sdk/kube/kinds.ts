import { groupKind, groupOf, type KindRef, type Location } from "./object";

const BUILT_IN_GROUPS = new Set([
  ...["", "apps", "autoscaling", "batch", "policy"],
  ...[
    ...["admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery"],
    ...["events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling"],
    "storage",
  ].map((name) => `${name}.k8s.io`),
]);

/** Built-in kinds pass through Go types, which add defaults and drop zero values. Custom resources do not. */
export function isBuiltIn(ref: KindRef): boolean {
  return BUILT_IN_GROUPS.has(groupOf(ref));
}

export function isPod(ref: KindRef): boolean {
  return groupKind(ref) === "Pod";
}

export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

/** Whether a user's name for a kind, alone or with its group and in any case, names this one. */
export function namesKind(name: string, ref: KindRef): boolean {
  return [ref.kind, groupKind(ref)].some((spelling) => spelling.toLowerCase() === name.toLowerCase());
}

/** Whether a location lies in a Secret's values. */
export function isSecretData(ref: KindRef, location: Location): boolean {
  return groupKind(ref) === "Secret" && (location[0] === "data" || location[0] === "stringData");
}
