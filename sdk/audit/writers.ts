import { isForeign, type FieldManager } from "../drift/field-managers";
import { DEPLOY_TOOLS } from "../drift/known/tools";
import { matchesAnyGlob } from "../kube/glob";
import { LAST_APPLIED, type KubeObject } from "../kube/object";
import type { Write } from "./event";
import type { Fact } from "./fact";

export const CLIENT_SIDE_APPLY = "kubectl-client-side-apply";

const CONTROL_PLANE = new Set(["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet"]);
/** These read the object, and patch only what differs. */
const DIFFING_TOOLS = new Set(["kubectl-edit", "kubectl-label", "kubectl-annotate", "kubectl-set"]);

/** Whether a write may have been recorded under this entry of managedFields. */
export function mayBeBy({ manager, program, subresource }: Write, { name, entry }: FieldManager): boolean {
  if (subresource !== (entry.subresource ?? "")) return false;
  // Without the query, a program may have called itself anything, but only kubectl uses kubectl's names.
  return manager === undefined ? !isKubectl(name) || isKubectl(program) || program === "" : manager === name;
}

/**
 * Who may have written what an entry owns. `kubectl apply --server-side` takes over the fields of a client-side apply,
 * which then has no entry, and whose time is lost.
 */
export function withPredecessor(owner: FieldManager, live: KubeObject): FieldManager[] {
  const isHeir = owner.name === "kubectl" && owner.entry.operation === "Apply";
  if (!isHeir || live.metadata.annotations?.[LAST_APPLIED] === undefined) return [owner];
  return [owner.name, CLIENT_SIDE_APPLY].map((name) => ({
    ...owner,
    name,
    entry: { ...owner.entry, time: undefined },
  }));
}

export function isByDeployer({ manager, program }: Write, managers: readonly FieldManager[]): boolean {
  const isSame = (name: string): boolean =>
    manager === undefined ? program !== "" && !isKubectl(program) && name.startsWith(program) : manager === name;
  const deployers = managers.filter((it) => !isForeign(it));
  if (deployers.length > 0) return deployers.some(({ name }) => isSame(name));
  // A deployer has no entry once all that it owned has been edited.
  return matchesAnyGlob(DEPLOY_TOOLS.flat(), manager ?? program) && !managers.some(({ name }) => isSame(name));
}

export function isByControlPlane({ program }: Write): boolean {
  return CONTROL_PLANE.has(program);
}

/** A client-side apply also removes what its last manifest had, whether that is still there or not. */
export function sendsOnlyChanges(tool: string | undefined, fact: Fact): boolean {
  return DIFFING_TOOLS.has(tool ?? "") || (tool === CLIENT_SIDE_APPLY && fact.is !== "absent");
}

function isKubectl(name: string): boolean {
  return name.startsWith("kubectl");
}
