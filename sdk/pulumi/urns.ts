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

/** @returns `qualifiedType` has the parents' types too, and `parentType` only those. */
export function partsOfUrn(urn: string): Record<"qualifiedType" | "parentType" | "type" | "name", string> {
  const [, , qualifiedType = "", ...name] = urn.split("::");
  const types = qualifiedType.split("$");
  return { qualifiedType, parentType: types.slice(0, -1).join("$"), type: typeOfUrn(urn), name: name.join("::") };
}
