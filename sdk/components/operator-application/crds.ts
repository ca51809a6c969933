import { isBuiltInNamespaced, isCrd, type GroupResource } from "../../kube/kinds";
import { field, groupOf, listAt, textAt, type KindRef, type KubeObject } from "../../kube/object";
import type { Problems } from "../../validation/problems";
import type { OperatorApplicationArgs } from "./args";
import type { Member } from "./members";

/** What the arguments say about one of the operator's CRDs. */
export interface OwnCrd extends GroupResource {
  name: string;
  bundled: boolean;
  /** Known for a bundled CRD. */
  kind?: string;
  namespaced?: boolean;
}

function named(name: string, scope: string | undefined): Omit<OwnCrd, "bundled"> {
  const dot = name.indexOf(".");
  const namespaced = scope === undefined ? undefined : scope !== "Cluster";
  return { name, plural: name.slice(0, dot), group: name.slice(dot + 1), namespaced };
}

/** The bundled CRDs, and those that the operator installs. */
export function ownCrds(members: Member[], installs: OperatorApplicationArgs["installsCrds"], problems: Problems) {
  const bundled = members.flatMap(({ manifest, source }): OwnCrd[] => {
    if (!isCrd(manifest)) return [];
    const { name } = manifest.metadata;
    if (typeof name !== "string") {
      problems.add(source, "is a CRD, so its name must be a plain string.");
      return [];
    }
    const kind = textAt(manifest, "spec", "names", "kind");
    return [{ ...named(name, textAt(manifest, "spec", "scope")), kind, bundled: true }];
  });
  const installed = (installs ?? []).map((entry, index): OwnCrd => {
    const { name, scope } = typeof entry === "string" ? { name: entry, scope: undefined } : entry;
    if (bundled.some((crd) => crd.name === name)) {
      problems.add(`installsCrds[${index}]`, `${name} is also bundled. Remove it here: bundled CRDs are awaited too.`);
    }
    return { ...named(name, scope), bundled: false };
  });
  return [...bundled, ...installed];
}

/** The name of an installed CRD does not give its kind, so its whole group counts. */
export function isServedBy(crds: OwnCrd[], ref: KindRef): boolean {
  return crds.some(({ group, kind = ref.kind }) => group === groupOf(ref) && kind === ref.kind);
}

/** Undefined when only the cluster can tell. */
export function isNamespaced(crds: OwnCrd[], ref: KindRef): boolean | undefined {
  const own = crds.find(({ group, kind }) => group === groupOf(ref) && kind === ref.kind);
  return isBuiltInNamespaced(ref) ?? own?.namespaced;
}

/** The CRD's kind in each version that the server serves, the storage version first as it needs no conversion. */
export function servedKinds(crd: KubeObject): KindRef[] {
  const kind = textAt(crd, "spec", "names", "kind") ?? "";
  return listAt(crd, "spec", "versions")
    .filter((version) => field(version, "served") === true)
    .sort((a, b) => Number(field(b, "storage") === true) - Number(field(a, "storage") === true))
    .map((version) => ({ apiVersion: `${textAt(crd, "spec", "group")}/${textAt(version, "name")}`, kind }));
}

/** Why objects of the `wanted` kinds cannot be created under this CRD yet, or undefined if they can. */
export function whyNotReady(crd: KubeObject | undefined, wanted: KindRef[]): string | undefined {
  if (!crd) return "does not exist";
  if (crd.metadata.deletionTimestamp) return "is being deleted";
  const condition = (type: string) => listAt(crd, "status", "conditions").find((each) => field(each, "type") === type);
  if (field(condition("Established"), "status") !== "True") {
    const names = condition("NamesAccepted");
    return `is not established${field(names, "status") === "False" ? `: ${textAt(names, "message")}` : ""}`;
  }
  const served = servedKinds(crd).map(({ apiVersion }) => apiVersion);
  const lacking = wanted.find(
    (ref) =>
      groupOf(ref) === textAt(crd, "spec", "group") &&
      ref.kind === textAt(crd, "spec", "names", "kind") &&
      !served.includes(ref.apiVersion),
  );
  return lacking && `does not serve ${lacking.apiVersion}`;
}

/** What would strand stored objects if `spec` replaced the live CRD's. Values that are not known yet pass. */
export function upgradeProblems(live: KubeObject, spec: unknown): string[] {
  const name = live.metadata.name;
  const problems: string[] = [];
  const [before, after] = [textAt(live, "spec", "scope"), textAt(spec, "scope")];
  if (after !== undefined && after !== before) {
    problems.push(
      `CRD ${name} would change its scope from ${before} to ${after}. That takes deleting the CRD and every object ` +
        `of its kind. Keep scope: ${before}, or use a CRD with another name.`,
    );
  }
  const versions = listAt(spec, "versions").map((version) => textAt(version, "name"));
  if (versions.length === 0 || versions.includes(undefined)) return problems;
  const dropped = listAt(live, "status", "storedVersions").filter((stored) => !versions.includes(String(stored)));
  if (dropped.length > 0) {
    problems.push(
      `CRD ${name} would drop the stored version ${dropped.join(" and ")}, in which objects may still be kept. ` +
        "Keep it in spec.versions until they are migrated and it is out of the CRD's status.storedVersions.",
    );
  }
  return problems;
}
