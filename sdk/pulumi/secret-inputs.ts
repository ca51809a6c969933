import * as pulumi from "@pulumi/pulumi";
import { perRun } from "../guard/run";
import { isFields, valueAt, type Fields, type Location } from "../kube/object";
import { startsWith } from "../kube/path";
import { UNKNOWN } from "../kube/unknown";
import { readProps, urnOf, type PlainProps } from "./props";
import { childUrn } from "./urns";

// By the time a transform sees a resource, the SDK has spread each secret over its whole top-level property, so one
// secret variable would mask a whole spec. The older, synchronous kind of transformation still sees where each one is.
const asWritten = perRun(() => new Map<string, Fields>());

export const rememberProps: pulumi.ResourceTransformation = ({ type, name, props, opts }) => {
  if (!type.startsWith("kubernetes:")) return undefined;
  const remembered = asWritten();
  const parent = opts.parent ? urnOf(opts.parent) : Promise.resolve(undefined);
  parent.then((urn) => remembered.set(childUrn(urn, type, name), props)).catch(() => undefined);
  return undefined;
};

/** The narrowest places that are secret. A value stays secret unless the program wrote that very value in the clear. */
export async function narrowSecrets(urn: string, seen: PlainProps): Promise<Location[]> {
  const props = asWritten().get(urn);
  asWritten().delete(urn);
  if (props === undefined || seen.secrets.length === 0) return seen.secrets;
  const written = await readProps(props);

  const narrow = (value: unknown, at: Location): Location[] => {
    if (written.secrets.some((secret) => startsWith(at, secret))) return [at];
    if (Array.isArray(value)) return value.flatMap((item, index) => narrow(item, [...at, index]));
    if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => narrow(item, [...at, key]));
    return value === UNKNOWN || value === valueAt(written.values, at) ? [] : [at];
  };
  return seen.secrets.flatMap((secret) => {
    const places = narrow(valueAt(seen.values, secret), secret);
    // None means that a transform made it secret.
    return places.length > 0 ? places : [secret];
  });
}
