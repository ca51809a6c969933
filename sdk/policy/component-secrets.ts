import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { valueAt, type Location } from "../drift/object";
import type { Subject } from "../guard/pipeline";
import { readProps, urnOf } from "../guard/props";
import { isMocked } from "../guard/runtime";
import { narrowSecrets } from "../guard/secret-places";
import { childUrn } from "../guard/urns";
import { escapeText } from "../report/escape";
import { givenSecrets, renderedSecrets, type GivenSecrets } from "./rendered-secrets";

/** Notes the secret inputs of each chart and YAML component. The result gives all the secret places of an object. */
export function trackComponentSecrets(warn: (message: string) => void): (subject: Subject) => Promise<Location[]> {
  const byComponent = new Map<string | undefined, GivenSecrets>();

  const note: pulumi.ResourceTransform = async ({ custom, type, name, props, opts }) => {
    if (custom || !type.startsWith("kubernetes:")) return undefined;
    const parent = opts.parent && (await urnOf(opts.parent));
    const urn = childUrn(parent, type, name);
    const inputs = await readProps(props);
    const secrets = await narrowSecrets(urn, inputs);
    const outer = byComponent.get(parent);
    if (secrets.length > 0 || outer) byComponent.set(urn, givenSecrets(inputs.values, secrets, outer));
    if (secrets.some((location) => typeof valueAt(inputs.values, location) === "object")) {
      const advice = "Mark only the values that are secret, and call enforceSchedulingPolicy first.";
      warn(
        escapeText(`${name} has an input that is secret as a whole, so the policy sees none of its values. ${advice}`),
      );
    }
    return undefined;
  };
  if (!isMocked()) pulumi.runtime.registerResourceTransform(AsyncResource.bind(note));

  return async ({ object, secrets, opts }) => {
    const given = opts.parent && byComponent.get(await urnOf(opts.parent));
    return given ? [...secrets, ...renderedSecrets(object, given)] : secrets;
  };
}
