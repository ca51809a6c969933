import { isForeign, type FieldManager } from "../drift/field-managers";
import { matchesAnyGlob } from "../kube/glob";
import type { KubeObject, ManagedFieldsEntry } from "../kube/object";
import { PULUMI_MANAGERS } from "../kube/pulumi-provider";

// The signs in an object that a deployment has touched it.

/** How long findings wait where no state or record says whether a deployment is under way. */
export const SETTLING_MS = {
  /** A file is changed and then applied, or is applied in one place before it reaches another. */
  file: 5000,
  /** `kubectl replace --force` deletes and creates, and `kubectl delete -f` comes before the file's removal. */
  deletion: 1000,
};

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

/** Whether Pulumi has written to it in the last moments, by the server's clock and ours. */
export function isJustByPulumi({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some(
    ({ manager = "", time = "" }) => Date.now() - Date.parse(time) < 30_000 && matchesAnyGlob(PULUMI_MANAGERS, manager),
  );
}
