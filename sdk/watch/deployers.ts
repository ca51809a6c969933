import { isForeign, type FieldManager } from "../drift/field-managers";
import { matchesAnyGlob } from "../kube/glob";
import type { KubeObject, ManagedFieldsEntry } from "../kube/object";
import { PULUMI_MANAGERS } from "../kube/pulumi-provider";

// The signs in an object that a deployment has touched it.

/** By the server's clock and ours, which may differ. */
const JUST_NOW_MS = 30_000;

export function isKubectlApply({ manager, operation }: ManagedFieldsEntry): boolean {
  return manager === "kubectl-client-side-apply" || (manager === "kubectl" && operation === "Apply");
}

/**
 * Who of those that deploy has written, and when. One that was not there before is a new write.
 * @param isOfFile `kubectl apply` may deploy the object too
 */
export function deployersWrites(managers: readonly FieldManager[], isOfFile: boolean): string[] {
  return managers
    .filter((it) => !it.entry.subresource && (!isForeign(it) || (isOfFile && isKubectlApply(it.entry))))
    .map(({ entry }) => `${entry.manager} ${entry.time}`);
}

export function isJustByPulumi({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some(
    ({ manager = "", time = "" }) =>
      matchesAnyGlob(PULUMI_MANAGERS, manager) && Date.now() - Date.parse(time) < JUST_NOW_MS,
  );
}
