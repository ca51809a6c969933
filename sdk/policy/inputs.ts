import * as pulumi from "@pulumi/pulumi";
import type { Fields, Location } from "../drift/object";
import { unknownLocations } from "../drift/unknown";
import { readProps } from "../guard/props";

export interface Resolved {
  /** Plain JSON, without the unknown parts. */
  value: unknown;
  secrets: Location[];
  unknowns: Location[];
}

/** Waits for every Output in a value, and says where the secret and the unknown ones are. */
export async function resolveInputs(inputs: Fields): Promise<Resolved> {
  const { values, secrets } = await readProps(inputs);
  return { value: JSON.parse(JSON.stringify(values)), secrets, unknowns: unknownLocations(values) };
}

/** The resources that a value is computed from, as far as is known before it resolves. */
export function sourcesOf(input: unknown): pulumi.Resource[] {
  return [...(pulumi.output(input) as unknown as { resources(): Set<pulumi.Resource> }).resources()];
}

/** A value that a preview shows as not known yet. */
export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(pulumi.runtime.deserializeProperty(pulumi.runtime.unknownValue)) as pulumi.Output<T>;
}
