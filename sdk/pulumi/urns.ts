import * as pulumi from "@pulumi/pulumi";

/** The URN that the engine will give a resource. A transform is not told it. */
export function childUrn(parent: string | undefined, type: string, name: string): string {
  const parentType = parent?.split("::")[2];
  const qualified = parentType === undefined || parentType === "pulumi:pulumi:Stack" ? type : `${parentType}$${type}`;
  return `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${qualified}::${name}`;
}

/** A registered resource's ID and outputs, as the engine holds them. */
export async function registeredState(urn: string): Promise<{ id?: unknown; state?: unknown }> {
  return (await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn })) as { id?: unknown; state?: unknown };
}
