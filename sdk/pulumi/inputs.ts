import * as pulumi from "@pulumi/pulumi";
import { field, isFields } from "../kube/object";
import { isDeferred, resolveOutputs } from "./outputs";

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

/** A value that is as secret as its sources, and no more. It waits for them and depends on them. */
export function asSecretAs<T>(sources: unknown, value: pulumi.Input<T>): pulumi.Output<T> {
  return pulumi.all([sources, pulumi.unsecret(pulumi.output(value))]).apply(([, resolved]) => resolved as T);
}

/**
 * Builds a value from the entries of lists or maps, each of which stays as secret as it was. An `apply` would make
 * all of the result secret for one secret entry. It is all secret only for a map that is, since that hides its keys.
 */
export function fromEntriesOf<T>(parts: unknown[], build: (parts: unknown[]) => T): pulumi.Input<T> {
  if (!parts.some(isDeferred)) return build(parts);
  return Promise.all(parts.map(opened)).then((all) =>
    all.some(isDeferred) ? pulumi.output(parts).apply(build) : build(all),
  ) as Promise<T>;
}

/** A list or a map of Outputs for an Output of one, where that is possible. */
async function opened(part: unknown): Promise<unknown> {
  const output: unknown = await part;
  if (!pulumi.Output.isInstance(output)) return output;
  const { known, secrets } = await resolveOutputs(output);
  const entry = (value: unknown) => (value === undefined ? value : output.apply(() => value));
  if (Array.isArray(known)) return known.map(entry);
  if (!isFields(known) || secrets.length > 0) return known == null ? known : output;
  return Object.fromEntries(Object.entries(known).map(([key, value]) => [key, entry(value)]));
}

/** The lists, one after another. */
export function joinLists(...lists: unknown[]): pulumi.Input<unknown[]> {
  return fromEntriesOf(lists, (parts) => parts.flatMap((part) => part ?? []));
}

/** Later maps win, key by key. No entries give undefined, since some schemas refuse `{}`. */
export function mergeMaps(...maps: StringMap[]): pulumi.Input<Record<string, pulumi.Input<string>>> | undefined {
  return fromEntriesOf(maps, (parts) => {
    const entries = parts.flatMap((part) => Object.entries(part ?? {})).filter(([, value]) => value !== undefined);
    return (entries.length === 0 ? undefined : Object.fromEntries(entries)) as Record<string, pulumi.Input<string>>;
  });
}
