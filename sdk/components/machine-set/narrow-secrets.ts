import type * as pulumi from "@pulumi/pulumi";
import { isFields, isSameValue } from "../../kube/object";
import { mapDeferred, resolveOutputs } from "../../pulumi/outputs";

function partsOf(value: unknown): unknown[] {
  if (value == null) return [];
  return [value, ...(typeof value === "object" ? Object.values(value).flatMap(partsOf) : [])];
}

/** A copy in which `mark` has replaced each outermost part that is one of the secret ones, or a text that contains one. */
function markParts(value: unknown, secret: readonly unknown[], mark: (part: unknown) => unknown): unknown {
  const holds = (part: unknown) =>
    isSameValue(value, part) ||
    (typeof value === "string" && typeof part === "string" && part !== "" && value.includes(part));
  if (secret.some(holds)) return mark(value);
  const within = (entry: unknown) => markParts(entry, secret, mark);
  if (Array.isArray(value)) return value.map(within);
  return isFields(value) ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, within(it)])) : value;
}

/**
 * An `apply` makes all that it renders secret for one secret argument. This leaves only the copies of the secrets so,
 * for renderers that pass values on as they are. An Output that has no copy of one stays secret as a whole.
 */
export function narrowSecrets<T>(rendered: T, secrets: Promise<unknown[]>): T {
  // A Promise, unlike an Output, keeps the Outputs inside its value apart.
  return mapDeferred(rendered, async (deferred) => {
    if (deferred instanceof Promise) return deferred as unknown;
    const output = deferred as pulumi.Output<unknown>;
    const resolved = await resolveOutputs(output);
    if (resolved.secrets.length === 0) return output;
    let found = false;
    const mark = (part: unknown) => ((found = true), output.apply(() => part));
    const marked = markParts(resolved.known, (await secrets).flatMap(partsOf), mark);
    return found ? marked : output;
  }) as T;
}
