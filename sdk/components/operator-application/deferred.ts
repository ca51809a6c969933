import * as pulumi from "@pulumi/pulumi";
import { field, isFields } from "../../drift/object";

export function isDeferred(value: unknown): boolean {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** Applies `change` now if the value is plain, and otherwise when it resolves. */
export function whenResolved(value: unknown, change: (value: unknown) => unknown): unknown {
  return isDeferred(value) ? pulumi.output(value as pulumi.Input<object>).apply(change) : change(value);
}

/** A copy with one place changed. An Output on the way is changed inside, so no sibling becomes unknown or secret. */
export function changeAt<T>(value: T, [key, ...rest]: readonly string[], change: (value: unknown) => unknown): T {
  return whenResolved(value, (resolved) => {
    if (key === undefined) return change(resolved);
    return { ...(isFields(resolved) ? resolved : {}), [key]: changeAt(field(resolved, key), rest, change) };
  }) as T;
}

/** The value at a place, which is an Output if one is on the way. */
export function readAt(value: unknown, [key, ...rest]: readonly string[]): unknown {
  return key === undefined ? value : whenResolved(value, (resolved) => readAt(field(resolved, key), rest));
}

/**
 * Resolves once the resources are deployed. An Output would make them dependencies of a property, and Pulumi replaces
 * a resource whose name or namespace depends on one that is deleted and replaced.
 */
export function deployed(resources: readonly pulumi.Resource[]): Promise<void> {
  return new Promise((resolve) => pulumi.all(resources.map(({ urn }) => urn)).apply(() => resolve()));
}
