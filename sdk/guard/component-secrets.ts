import type * as pulumi from "@pulumi/pulumi";
import { valueAt, type KubeObject, type Location } from "../kube/object";
import { readProps } from "../pulumi/props";
import { narrowSecrets } from "../pulumi/secret-inputs";
import { givenSecrets, renderedSecrets, type GivenSecrets } from "../secrets/rendered";
import { sayOnce } from "./log";
import { perRun } from "./run";

const byComponent = perRun(() => new Map<string | undefined, GivenSecrets>());

/** Notes the secret inputs of a chart or a YAML component, which gives its children those values unmarked. */
export async function noteComponentSecrets(
  urn: string,
  parent: string | undefined,
  { name, props }: pulumi.ResourceTransformArgs,
): Promise<void> {
  const inputs = await readProps(props);
  const secrets = await narrowSecrets(urn, inputs);
  const outer = byComponent().get(parent);
  if (secrets.length > 0 || outer) byComponent().set(urn, givenSecrets(inputs.values, secrets, outer));
  if (secrets.some((location) => typeof valueAt(inputs.values, location) === "object")) {
    sayOnce(
      "info",
      `${name} has an input that is secret as a whole, so findings and policies see none of its values. ` +
        "Mark only the values that are secret, and call guard() and enforceSchedulingPolicy() first.",
    );
  }
}

/** The places in an object that hold what its parent was given in secret. */
export function secretsFromComponent(parent: string | undefined, object: KubeObject): Location[] {
  const given = byComponent().get(parent);
  return given ? renderedSecrets(object, given) : [];
}
