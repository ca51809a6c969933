import * as pulumi from "@pulumi/pulumi";
import { field, type Fields } from "../drift/object";
import * as library from "../index";
import { settle } from "../components/common/arguments";
import { PENDING } from "../components/common/checks";

interface ComponentSchema {
  inputProperties: Record<string, { plain?: boolean }>;
  properties: Fields;
}

type Component = new (name: string, args: Fields, opts: pulumi.ComponentResourceOptions) => pulumi.ComponentResource;

/** Serves the library's components to programs in other languages. The schema says which, and what they put out. */
export function componentProvider(version: string, schemaText: string): pulumi.provider.Provider {
  const schema = JSON.parse(schemaText) as { resources: Record<string, ComponentSchema> };
  return {
    version,
    schema: JSON.stringify({ ...schema, version }),
    async construct(name, type, inputs, options) {
      const described = field(schema.resources, type) as ComponentSchema | undefined;
      if (!described) {
        throw new Error(`Plumbline has no component ${type}. It has ${Object.keys(schema.resources).join(", ")}.`);
      }
      const Component = field(library, type.slice(type.lastIndexOf(":") + 1)) as Component;
      const component = new Component(name, await withPlainValues(inputs, described), options);
      const outputs = Object.keys(described.properties).map((key) => [key, field(component, key)] as const);
      return { urn: component.urn, state: Object.fromEntries(outputs) };
    },
  };
}

/**
 * An argument that holds a resource, such as a cluster's provider, arrives wrapped in an Output. Where the component
 * needs a plain value it is unwrapped, unless it is secret or unknown: the component then says what is wrong.
 */
async function withPlainValues(inputs: Fields, { inputProperties }: ComponentSchema): Promise<Fields> {
  const entries = Object.entries(inputs).map(async ([key, value]) => {
    if (!inputProperties[key]?.plain || !pulumi.Output.isInstance(value)) return [key, value] as const;
    const { known, secrets } = await settle(value);
    return [key, known === PENDING || secrets.length > 0 ? value : known] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}
