import type * as pulumi from "@pulumi/pulumi";
import { isWithin } from "../kube/locations";
import { isFields, valueAt, type Fields, type Location } from "../kube/object";
import { isKubernetesType } from "../kube/pulumi-provider";
import { UNKNOWN } from "../kube/unknown";
import { componentSecrets, type ComponentSecrets } from "../secrets/rendered";
import { readProps, type PlainProps } from "./props";
import type { ResourceInternals } from "./sdk-internals";
import { childUrn, urnOf } from "./urns";

/**
 * Finds which of a resource's inputs are secret.
 *
 * By the time a transform sees a resource, the SDK has spread each secret over its whole top-level property, so one
 * secret variable would mask a whole spec. The older, synchronous kind of transformation still sees where each one is.
 */
export class SecretInputs {
  private readonly asWritten = new Map<string, Fields>();
  private readonly byComponent = new Map<string | undefined, ComponentSecrets>();

  /** The transformation that keeps each Kubernetes resource's props as the program and its transformations wrote them. */
  readonly remember: pulumi.ResourceTransformation = ({ resource, type, name, props, opts }) => {
    if (!isKubernetesType(type, props)) return undefined;
    // The SDK is going through this list. What a later transformation adds beside a secret would count as secret too.
    const { __transformations: all }: ResourceInternals = resource;
    if (all && all.at(-1) !== this.remember) all.push(this.remember);
    const parent = opts.parent ? urnOf(opts.parent) : Promise.resolve(undefined);
    parent.then((urn) => this.asWritten.set(childUrn(urn, type, name), props)).catch(() => undefined);
    return undefined;
  };

  /** The narrowest places that are secret. A value stays secret unless the program wrote that very value in the clear. */
  async narrow(urn: string, seen: PlainProps): Promise<Location[]> {
    const props = this.asWritten.get(urn);
    this.asWritten.delete(urn);
    if (props === undefined || seen.secrets.length === 0) return seen.secrets;
    const written = await readProps(props);

    const within = (value: unknown, at: Location): Location[] => {
      if (isWithin(at, written.secrets)) return [at];
      if (Array.isArray(value)) return value.flatMap((item, index) => within(item, [...at, index]));
      if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => within(item, [...at, key]));
      return value === UNKNOWN || value === valueAt(written.values, at) ? [] : [at];
    };
    return seen.secrets.flatMap((secret) => {
      const places = within(valueAt(seen.values, secret), secret);
      // None means that a transform made it secret.
      return places.length > 0 ? places : [secret];
    });
  }

  /** Notes the secret inputs of a chart or a YAML component, which passes them to its children unmarked. */
  noteComponent(urn: string, parent: string | undefined, inputs: Fields, secrets: readonly Location[]): void {
    const outer = this.byComponent.get(parent);
    if (secrets.length > 0 || outer) this.byComponent.set(urn, componentSecrets(inputs, secrets, outer));
  }

  /** The secret inputs of a component and of those around it, if there are any. */
  ofComponent(urn: string | undefined): ComponentSecrets | undefined {
    return this.byComponent.get(urn);
  }
}
