import * as pulumi from "@pulumi/pulumi";
import { isFields, type Location } from "../drift/object";

/** The SDK has no public way to wait for an Output that may be unknown: `apply` would never run. */
interface OutputInternals {
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
  promise(): Promise<unknown>;
  resources(): Set<pulumi.Resource>;
}

function internalsOf(input: unknown): OutputInternals {
  return pulumi.output(input) as unknown as OutputInternals;
}

export interface Resolved {
  /** Plain data, without the unknown parts and without properties that are undefined. */
  value: unknown;
  secrets: Location[];
  unknowns: Location[];
}

/** Waits for every Output in a value, and says where the secret and the unknown ones are. */
export async function resolveInputs(input: unknown): Promise<Resolved> {
  const secrets: Location[] = [];
  const unknowns: Location[] = [];

  async function resolve(value: unknown, at: Location): Promise<unknown> {
    if (pulumi.Output.isInstance(value)) {
      const output = internalsOf(value);
      const [known, secret, inner] = await Promise.all([output.isKnown, output.isSecret, output.promise()]);
      if (secret) secrets.push(at);
      if (!known) unknowns.push(at);
      return known ? resolve(inner, at) : undefined;
    }
    if (Array.isArray(value)) return Promise.all(value.map((item, index) => resolve(item, [...at, index])));
    if (!isFields(value)) return value;
    if (typeof value.then === "function") return resolve(await (value as unknown as Promise<unknown>), at);
    const entries = await Promise.all(
      Object.entries(value).map(async ([key, entry]) => [key, await resolve(entry, [...at, key])] as const),
    );
    return Object.fromEntries(entries.filter(([, entry]) => entry !== undefined));
  }

  return { value: await resolve(input, []), secrets, unknowns };
}

/** The resources that a value is computed from, as far as is known before it resolves. */
export function sourcesOf(input: unknown): pulumi.Resource[] {
  return [...internalsOf(input).resources()];
}

/** A value that a preview shows as not known yet. */
export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(pulumi.runtime.deserializeProperty(pulumi.runtime.unknownValue)) as pulumi.Output<T>;
}
