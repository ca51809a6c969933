import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../kube/unknown";
import { mapDeferred, resolveOutputs, unknownValue } from "./outputs";

/**
 * A value that is as unknown and as secret as the given one, but depends on no resource. For what goes into `metadata`:
 * when the engine deletes a resource to replace it, it takes all of a dependent `metadata` for changed, the name too,
 * and so deletes that object as well.
 */
export function detached<T>(value: T): T {
  return mapDeferred(value, (deferred) => {
    const resolved = resolveOutputs(deferred).then(({ known, secrets }) => {
      const result = known === UNKNOWN ? unknownValue() : known;
      return secrets.length > 0 ? pulumi.secret(result) : result;
    });
    return pulumi.output(resolved);
  }) as T;
}
