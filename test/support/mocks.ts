import * as pulumi from "@pulumi/pulumi";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";

export interface Registered {
  type: string;
  name: string;
  /** As the engine would receive them: a secret is still wrapped. */
  inputs: any;
}

export interface Rendered<T> {
  /** What the program returned. */
  value: T;
  resources: Registered[];
  /** The inputs of the Kubernetes resources, in the order of registration. */
  objects: any[];
  /** The inputs of the one resource of this kind, and of this Pulumi name if given. */
  object(kind: string, name?: string): any;
}

export interface MockOptions {
  preview?: boolean;
  /** Outputs to add to a resource's inputs, such as a status. */
  outputs?: (resource: Registered) => object | undefined;
}

/** Runs a program under `setMocks`, and waits until everything in it has been registered. */
export async function underMocks<T>(program: () => T | Promise<T>, options: MockOptions = {}): Promise<Rendered<T>> {
  const resources: Registered[] = [];
  const mocks: pulumi.runtime.Mocks = {
    newResource({ type, name, inputs }) {
      const resource = { type, name, inputs };
      resources.push(resource);
      return { id: `${name}-id`, state: { ...inputs, ...options.outputs?.(resource) } };
    },
    call: ({ inputs }) => inputs,
  };
  await pulumi.runtime.setMocks(mocks, "project", "stack", options.preview ?? false);
  const value = await program();
  await waitForRPCs();

  const kubernetes = resources.filter(({ type }) => type.startsWith("kubernetes:"));
  const object = (kind: string, name?: string) => {
    const found = kubernetes.filter((each) => each.type.endsWith(`:${kind}`) && (name ?? each.name) === each.name);
    if (found.length === 1) return found[0]!.inputs;
    const all = kubernetes.map((each) => `${each.type} ${each.name}`).join(", ");
    throw new Error(`Expected one ${kind} ${name ?? ""}, and found ${found.length} among: ${all}`);
  };
  return { value, resources, objects: kubernetes.map(({ inputs }) => inputs), object };
}

/** An Output's value. It rejects if the Output does. */
export function valueOf<T>(output: pulumi.Input<T>): Promise<pulumi.Unwrap<T>> {
  return (pulumi.output(output) as any).promise();
}
