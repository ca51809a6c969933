import * as pulumi from "@pulumi/pulumi";
import * as library from "../index";
import { field, type Fields } from "../kube/object";
import { resolveOutputs } from "../pulumi/outputs";

interface ComponentSchema {
  /** The outputs. */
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
      const component = new Component(name, await withResourcesUnwrapped(inputs), options);
      const outputs = Object.keys(described.properties).map((key) => [key, field(component, key)] as const);
      return { urn: component.urn, state: Object.fromEntries(outputs) };
    },
  };
}

/**
 * An argument that has a resource, such as a cluster's provider, arrives wrapped in an Output, where a TypeScript
 * program would give a plain value. It is unwrapped, unless it is secret or unknown.
 */
async function withResourcesUnwrapped(inputs: Fields): Promise<Fields> {
  const entries = Object.entries(inputs).map(async ([key, value]) => {
    if (!pulumi.Output.isInstance(value)) return [key, value] as const;
    const { known, secrets } = await resolveOutputs(value);
    return [key, secrets.length === 0 && containsResource(known) ? known : value] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

function containsResource(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return pulumi.Resource.isInstance(value) || Object.values(value).some(containsResource);
}
