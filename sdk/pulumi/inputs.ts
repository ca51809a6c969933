import * as pulumi from "@pulumi/pulumi";
import { field, isFields } from "../kube/object";
import { isDeferred } from "./outputs";

/** Labels or annotations. */
export type StringMap = pulumi.Input<Record<string, pulumi.Input<string>> | undefined>;

/** `apply` that leaves a plain value plain. */
export function derive<T, U>(input: pulumi.Input<T>, compute: (value: T) => U): U | pulumi.Output<U> {
  return isDeferred(input) ? (pulumi.output(input) as pulumi.Output<T>).apply(compute) : compute(input as T);
}

/** The value at a place, which is an Output if one is on the way. */
export function readAt(value: unknown, [key, ...rest]: readonly string[]): unknown {
  return key === undefined ? value : derive(value, (resolved) => readAt(field(resolved, key), rest));
}

/** One field of an Input. If the object is plain, the field does not wait for its siblings or share their secrecy. */
export function pick<T extends object, Key extends keyof T & string>(
  input: pulumi.Input<T> | undefined,
  key: Key,
): pulumi.Output<pulumi.Unwrap<T[Key]>> {
  return pulumi.output(readAt(input, [key])) as pulumi.Output<pulumi.Unwrap<T[Key]>>;
}

/** A copy with one place changed. An Output on the way is changed inside, so no sibling becomes unknown or secret. */
export function changeAt<T>(value: T, [key, ...rest]: readonly string[], change: (value: unknown) => unknown): T {
  return derive<unknown, unknown>(value, (resolved) => {
    if (key === undefined) return change(resolved);
    return { ...(isFields(resolved) ? resolved : {}), [key]: changeAt(field(resolved, key), rest, change) };
  }) as T;
}

/**
 * Later maps win. Plain maps are merged key by key, so that one unknown value leaves the others known. No entries give
 * undefined, since some schemas refuse `{}`.
 */
export function mergeMaps(...maps: StringMap[]): pulumi.Input<Record<string, pulumi.Input<string>>> | undefined {
  const merge = (parts: unknown[]) => {
    const entries = parts.flatMap((part) => Object.entries(part ?? {})).filter(([, value]) => value !== undefined);
    return (entries.length === 0 ? undefined : Object.fromEntries(entries)) as Record<string, pulumi.Input<string>>;
  };
  return maps.some(isDeferred) ? pulumi.output(maps).apply(merge) : merge(maps);
}
