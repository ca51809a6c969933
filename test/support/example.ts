import path from "node:path";
import { testCluster } from "./cluster";
import { Stack, type StackOptions } from "./stack";

/** A stack for `examples/<name>`, whose default provider has a new namespace. Nothing is deployed yet. */
export async function exampleStack(name: string, options: StackOptions = {}): Promise<Stack & { namespace: string }> {
  const namespace = await testCluster().namespace(`example-${name}`);
  const config = { "kubernetes:namespace": namespace, ...options.config };
  return Object.assign(await Stack.create({ ...options, folder: path.join("examples", name), config }), { namespace });
}
