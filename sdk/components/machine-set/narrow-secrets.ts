import type * as pulumi from "@pulumi/pulumi";
import { field, isFields, isSameValue } from "../../kube/object";
import { mapDeferred, resolveOutputs } from "../../pulumi/outputs";

function partsOf(value: unknown): unknown[] {
  if (value == null) return [];
  return [value, ...(typeof value === "object" ? Object.values(value).flatMap(partsOf) : [])];
}

/** Whether a value is the secret, or a text or a map of texts that contains it. The keys of a secret map are secret too. */
function reveals(value: unknown, secret: unknown): boolean {
  if (typeof value === "string") return typeof secret === "string" && secret !== "" && value.includes(secret);
  const entries = isFields(secret) ? Object.entries(secret) : [];
  const isTextMap = isFields(value) && Object.values(value).every((entry) => typeof entry === "string");
  if (isTextMap && entries.length > 0) return entries.every(([key, entry]) => field(value, key) === entry);
  return isSameValue(value, secret);
}

/** A copy in which `mark` has replaced each outermost part that reveals a secret. */
function markParts(value: unknown, secret: readonly unknown[], mark: (part: unknown) => unknown): unknown {
  if (secret.some((part) => reveals(value, part))) return mark(value);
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
