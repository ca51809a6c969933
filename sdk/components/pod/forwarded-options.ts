import * as pulumi from "@pulumi/pulumi";
import { typeOfUrn } from "../../pulumi/urns";

export interface DividedOptions {
  component: pulumi.ComponentResourceOptions;
  child: pulumi.CustomResourceOptions;
}

/**
 * Divides the user's options between a component and its only child.
 * @param type the child's token. An alias of this type is the child's
 * @param needed the child's options unless the user says otherwise
 */
export function divideOptions(
  options: pulumi.ComponentResourceOptions & { import?: pulumi.ID; childOptions?: pulumi.CustomResourceOptions },
  type: string,
  needed: pulumi.CustomResourceOptions,
): DividedOptions {
  const { childOptions, aliases = [], ...rest } = options;
  const { import: id, ignoreChanges, replaceOnChanges, replacementTrigger, customTimeouts, hideDiffs, ...own } = rest;
  const { retainOnDelete, deletedWith } = own;
  const forwarded = {
    ...{ import: id, ignoreChanges, replaceOnChanges, replacementTrigger, customTimeouts, hideDiffs },
    ...{ retainOnDelete, deletedWith },
    aliases: aliases.filter((alias) => namesType(alias, type)).map((alias) => besideComponent(alias, own.parent)),
  };
  return {
    component: { ...own, aliases: aliases.filter((alias) => !namesType(alias, type)) },
    child: pulumi.mergeOptions(pulumi.mergeOptions(needed, forwarded), childOptions),
  };
}

type AliasInput = NonNullable<pulumi.ResourceOptions["aliases"]>[number];

function namesType(alias: AliasInput, type: string): boolean {
  if (typeof alias === "string") return typeOfUrn(alias) === type;
  return !pulumi.Output.isInstance(alias) && "type" in alias && alias.type === type;
}

/** An alias that names no parent means the same parent, which for the user is the component's. */
function besideComponent(alias: AliasInput, parent: pulumi.Resource | undefined): AliasInput {
  return typeof alias === "string" ? alias : { parent: parent ?? pulumi.rootStackResource, ...(alias as pulumi.Alias) };
}
