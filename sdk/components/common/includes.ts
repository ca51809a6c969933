import { field, isFields } from "../../kube/object";
import { sameQuantity } from "../../kube/quantity";
import { UNKNOWN } from "../../kube/unknown";

/** Whether a live value has all that is declared, apart from the fields with these names. */
export function includes(live: unknown, declared: unknown, except: readonly string[] = []): boolean {
  if (declared === UNKNOWN) return true;
  if (Array.isArray(declared)) {
    return declared.every((entry) => Array.isArray(live) && live.some((other) => includes(other, entry, except)));
  }
  if (!isFields(declared))
    return live === declared || sameQuantity(declared, live) || (!declared && !live) || declared == null;
  return Object.entries(declared).every(
    ([key, entry]) => except.includes(key) || includes(field(live, key), entry, except),
  );
}
