import * as pulumi from "@pulumi/pulumi";
import { internalsOf } from "./outputs";

export async function urnOf(resource: pulumi.Resource): Promise<string> {
  return String(await internalsOf(resource.urn).promise(false));
}

/** The URN that the engine will give a resource. A transform is not told it. */
export function childUrn(parent: string | undefined, type: string, name: string): string {
  const parentType = parent?.split("::")[2];
  const qualified = parentType === undefined || parentType === "pulumi:pulumi:Stack" ? type : `${parentType}$${type}`;
  return `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${qualified}::${name}`;
}

/** A resource's own type, without its parents'. */
export function typeOfUrn(urn: string): string {
  return urn.split("::")[2]?.split("$").at(-1) ?? "";
}
