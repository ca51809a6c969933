import * as pulumi from "@pulumi/pulumi";
import type { Fields, Location } from "../kube/object";
import { unknownLocations } from "../kube/unknown";
import { readProps } from "./props";

export interface Resolved {
  /** Plain JSON, without the unknown parts. */
  value: unknown;
  secrets: Location[];
  unknowns: Location[];
}

export function isDeferred(value: unknown): boolean {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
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
