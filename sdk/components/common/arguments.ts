import * as pulumi from "@pulumi/pulumi";
import { isFields } from "../../kube/object";
import { UNKNOWN, type Check } from "../../validation/checks";
import { Problems } from "../../validation/problems";
import { SecretSafeProblems } from "../../validation/secret-safe-problems";

/** The SDK has no public way to wait for an Output that may be unknown: `apply` would never run. */
interface OutputInternals {
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  promise(): Promise<unknown>;
}

/** A deep copy in which each Output and Promise is replaced. */
export function mapDeferred(value: unknown, replace: (deferred: unknown) => unknown): unknown {
  if (pulumi.Output.isInstance(value)) return replace(value);
  if (Array.isArray(value)) return value.map((entry) => mapDeferred(entry, replace));
  if (!isFields(value) || pulumi.Resource.isInstance(value)) return value;
  if (typeof value.then === "function") return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, mapDeferred(entry, replace)]));
}

/** Waits for every Output, and gives the values with `PENDING` for the unknown ones, and those that are secret. */
export async function resolveOutputs(args: unknown): Promise<{ known: unknown; secrets: unknown[] }> {
  const values = new Map<unknown, unknown>();
  const secrets: unknown[] = [];
  const copy = mapDeferred(args, (deferred) => (values.set(deferred, UNKNOWN), deferred));
  await Promise.all(
    [...values.keys()].map(async (deferred) => {
      const output = pulumi.output(deferred) as unknown as OutputInternals;
      const [known, secret, value] = await Promise.all([output.isKnown, output.isSecret, output.promise()]);
      if (known) values.set(deferred, value);
      if (known && secret) secrets.push(value);
    }),
  );
  return { known: mapDeferred(copy, (deferred) => values.get(deferred)), secrets };
}

/**
 * Checks a component's arguments: the plain values now, by throwing, and everything again when the Outputs have
 * resolved. An Output that a preview does not know stays `PENDING`, and does not keep the others from being checked.
 *
 * Returns a deep copy to build the children from. Plain values stay plain. Each Output stays an Output of its own,
 * no more unknown or secret than it was, and fails if the second check does, so a renderer sees only valid values.
 *
 * @param subject such as `Pod "web"`
 * @param options.keepPromises for manifests that pass through. `podSpec()` gives Promises that hold Outputs, and as one
 * Output all of its containers would be secret or unknown for a single value.
 */
export function checkArguments<Args>(subject: string, args: Args, check: Check, { keepPromises = false } = {}): Args {
  let waiting = false;
  const now = mapDeferred(args ?? {}, () => ((waiting = true), UNKNOWN));
  const problems = new Problems(subject);
  check(problems, "", now);
  problems.throwIfAny();
  if (!waiting) return now as Args;

  const passed = resolveOutputs(args).then(({ known, secrets }) => {
    const later = new SecretSafeProblems(subject, secrets);
    check(later, "", known);
    later.throwIfAny();
  });
  return mapDeferred(args, (deferred) =>
    keepPromises && deferred instanceof Promise
      ? passed.then(() => deferred as unknown)
      : pulumi.all([deferred, passed]).apply(([value]) => value),
  ) as Args;
}
