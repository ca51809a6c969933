import { isForeign, type FieldManager } from "../drift/field-managers";
import type { Write } from "./event";
import type { Fact } from "./fact";

const CONTROL_PLANE = new Set(["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet"]);
/** These read the object, and patch only what differs. */
const DIFFING_TOOLS = new Set(["kubectl-edit", "kubectl-label", "kubectl-annotate", "kubectl-set"]);

/** Whether a write may have been recorded under this entry of managedFields. */
export function mayBeBy({ manager, program, subresource }: Write, { name, entry }: FieldManager): boolean {
  if (subresource !== (entry.subresource ?? "")) return false;
  // Without the query, a program may have called itself anything, but only kubectl uses kubectl's names.
  return manager === undefined ? !isKubectl(name) || isKubectl(program) : manager === name;
}

export function isByDeployer({ manager, program }: Write, managers: readonly FieldManager[]): boolean {
  const isSame = (name: string): boolean =>
    manager === undefined ? program !== "" && !isKubectl(program) && name.startsWith(program) : manager === name;
  return managers.some((it) => !isForeign(it) && isSame(it.name));
}

export function isByControlPlane({ program }: Write): boolean {
  return CONTROL_PLANE.has(program);
}

/** A client-side apply also removes what its last manifest had, whether that is still there or not. */
export function sendsOnlyChanges(tool: string | undefined, fact: Fact): boolean {
  return DIFFING_TOOLS.has(tool ?? "") || (tool === "kubectl-client-side-apply" && fact.is !== "absent");
}

function isKubectl(name: string): boolean {
  return name.startsWith("kubectl");
}
