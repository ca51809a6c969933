import * as pulumi from "@pulumi/pulumi";
import { isFields } from "../kube/object";
import { UNKNOWN } from "../kube/unknown";

/** The SDK's own view of an Output. It has no public way to wait for one that may be unknown: `apply` would never run. */
interface OutputInternals {
  promise(withUnknowns?: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  resources(): Set<pulumi.Resource>;
}

export function internalsOf(input: unknown): OutputInternals {
  return (pulumi.Output.isInstance(input) ? input : pulumi.output(input)) as unknown as OutputInternals;
}

export function isDeferred(value: unknown): boolean {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** The resources that a value is computed from, as far as is known before it resolves. */
export function sourcesOf(input: unknown): pulumi.Resource[] {
  return [...internalsOf(input).resources()];
}

/** A deep copy in which each Output and Promise is replaced. */
export function mapDeferred(value: unknown, replace: (deferred: unknown) => unknown): unknown {
  if (pulumi.Output.isInstance(value)) return replace(value);
  if (Array.isArray(value)) return value.map((entry) => mapDeferred(entry, replace));
  if (!isFields(value) || pulumi.Resource.isInstance(value)) return value;
  if (typeof value.then === "function") return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, mapDeferred(entry, replace)]));
}

/** Waits for every Output, and gives the values with `UNKNOWN` for the unknown ones, and those that are secret. */
export async function resolveOutputs(args: unknown): Promise<{ known: unknown; secrets: unknown[] }> {
  const values = new Map<unknown, unknown>();
  const secrets: unknown[] = [];
  const copy = mapDeferred(args, (deferred) => (values.set(deferred, UNKNOWN), deferred));
  await Promise.all(
    [...values.keys()].map(async (deferred) => {
      const output = internalsOf(pulumi.output(deferred));
      const [known, secret, value] = await Promise.all([output.isKnown, output.isSecret, output.promise()]);
      if (known) values.set(deferred, value);
      if (known && secret) secrets.push(value);
    }),
  );
  return { known: mapDeferred(copy, (deferred) => values.get(deferred)), secrets };
}

/** A value that a preview shows as not known yet. Returned from an `apply`, it makes that Output unknown. */
export function unknownValue<T>(): T {
  return pulumi.unknown as T;
}

export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(unknownValue<T>()) as pulumi.Output<T>;
}
