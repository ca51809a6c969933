import * as pulumi from "@pulumi/pulumi";
import { indexOfLocations } from "../kube/location-index";
import { isFields, type Fields, type Location } from "../kube/object";
import { startsWith } from "../kube/path";
import { hasUnknowns, UNKNOWN, unknownLocations } from "../kube/unknown";
import { internalsOf } from "./outputs";
import { urnOf } from "./urns";

const { specialSigKey, specialSecretSig, specialOutputValueSig, unknownValue: WIRE_UNKNOWN } = pulumi.runtime;

/** Pulumi properties as plain data. */
export interface PlainProps {
  /** Unknown values are `UNKNOWN`. */
  values: Fields;
  secrets: Location[];
  /** For each top-level property that was an Output, the URNs that it depends on. */
  dependencies: Map<string, string[]>;
  /** Resources that were given as values. `values` has what a provider takes each for: its ID, or a component's URN. */
  references: { at: Location; resource: pulumi.Resource; value: unknown }[];
}

export async function readProps(props: Fields): Promise<PlainProps> {
  const secrets: Location[] = [];
  const dependencies = new Map<string, string[]>();
  const references: PlainProps["references"] = [];

  async function read(input: unknown, at: Location): Promise<unknown> {
    const value: unknown = await input;
    // Most of a resource is plain, and a promise for each part would be felt on a large stack.
    if (typeof value !== "object" || value === null || isPlain(value)) return value;
    if (pulumi.isUnknown(value)) return UNKNOWN;
    if (pulumi.Output.isInstance(value)) {
      const output = internalsOf(value);
      if (await output.isSecret) secrets.push(at);
      if (at.length === 1) dependencies.set(String(at[0]), await Promise.all([...output.resources()].map(urnOf)));
      const inner = await output.promise(true);
      return inner === undefined && !(await output.isKnown) ? UNKNOWN : read(inner, at);
    }
    if (pulumi.Resource.isInstance(value)) {
      const name = await internalsOf(pulumi.CustomResource.isInstance(value) ? value.id : value.urn).promise(false);
      references.push({ at, resource: value, value: name || UNKNOWN });
      return name || UNKNOWN;
    }
    if (Array.isArray(value)) return Promise.all(value.map((item, index) => read(item, [...at, index])));
    if (pulumi.runtime.isRpcSecret(value)) {
      secrets.push(at);
      return read(pulumi.runtime.unwrapRpcSecret(value), at);
    }
    const entries = Object.entries(value);
    for (const entry of entries) if (typeof entry[1] === "object") entry[1] = await read(entry[1], [...at, entry[0]]);
    return Object.fromEntries(entries);
  }

  const values = await read(props, []);
  return { values: isFields(values) ? values : {}, secrets, dependencies, references };
}

/** Whether a value is JSON all through, with nothing of Pulumi's in it. */
function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  if (Array.isArray(value)) return value.every(isPlain);
  const isLiteral = Object.getPrototypeOf(value) === Object.prototype;
  return isLiteral && !(specialSigKey in value) && Object.entries(value).every(isPlainField);
}

/** The SDK tells its own objects by such keys. */
function isPlainField([key, value]: [string, unknown]): boolean {
  return !key.startsWith("__pulumi") && isPlain(value);
}

/**
 * Properties in the engine's wire form. Handing Outputs back instead would lose their dependencies, and would spread
 * one unknown or secret leaf over its whole top-level property.
 */
export function writeProps({ values, secrets, dependencies, references }: PlainProps): Fields {
  const index = indexOfLocations(secrets);
  function write(value: unknown, at: Location, isInSecret: boolean): unknown {
    const below = isInSecret ? [] : index.within(at);
    if (below.length + references.length === 0 && !hasUnknowns(value)) return value;
    if (value !== undefined && below.some((secret) => secret.length === at.length)) {
      return { [specialSigKey]: specialSecretSig, value: write(value, at, true) };
    }
    const reference = references.find(
      (it) => it.value === value && it.at.length === at.length && startsWith(at, it.at),
    );
    if (reference) return reference.resource;
    if (value === UNKNOWN) return WIRE_UNKNOWN;
    if (Array.isArray(value)) return value.map((item, position) => write(item, [...at, position], isInSecret));
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, write(item, [...at, key], isInSecret)]));
  }

  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => {
      const urns = dependencies.get(key) ?? [];
      const written = write(value, [key], false);
      if (urns.length === 0) return [key, written];
      return [
        key,
        {
          [specialSigKey]: specialOutputValueSig,
          dependencies: urns,
          ...(value === UNKNOWN ? {} : { value: written }),
        },
      ];
    }),
  );
}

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
