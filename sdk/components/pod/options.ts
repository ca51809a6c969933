import * as pulumi from "@pulumi/pulumi";
import { POD_SPEC_FIELDS } from "./native-fields";

const POD_TYPE = "kubernetes:core/v1:Pod";

/**
 * The usual options. Those that mean nothing to a component go to the child Pod: `import`, `ignoreChanges`,
 * `replaceOnChanges`, `replacementTrigger`, `customTimeouts`, `hideDiffs`, and an alias whose type is the raw Pod's.
 */
export interface PodOptions extends pulumi.ComponentResourceOptions {
  /**
   * Adopts the existing Pod `namespace/name`.
   * @default the Pod is created
   */
  import?: pulumi.ID;
  /**
   * Any other options for the child `k8s.core.v1.Pod`.
   * @default none
   */
  childOptions?: pulumi.CustomResourceOptions;
}

/** The server updates these, tolerations only by adding. The guard sees from the live Pod when one was taken away. */
const UPDATABLE = ["activeDeadlineSeconds", "tolerations"];

/** Divides the user's options between the component and its child, and adds what a Pod needs with no read. */
export function splitOptions(options: PodOptions): {
  component: pulumi.ComponentResourceOptions;
  child: pulumi.CustomResourceOptions;
} {
  const { childOptions, aliases = [], ...rest } = options;
  const { import: id, ignoreChanges, replaceOnChanges, replacementTrigger, customTimeouts, hideDiffs, ...own } = rest;
  const { retainOnDelete, deletedWith } = own;

  // The provider's own list has gaps, and for those it plans an update that the server refuses.
  const fixed = POD_SPEC_FIELDS.filter((key) => !UPDATABLE.includes(key));
  // The name is explicit, so a new Pod cannot exist beside the old one.
  const needed = { replaceOnChanges: fixed.map((key) => `spec.${key}`), deleteBeforeReplace: true };
  const forwarded = {
    ...{ import: id, ignoreChanges, replaceOnChanges, replacementTrigger, customTimeouts, hideDiffs },
    ...{ retainOnDelete, deletedWith },
    aliases: aliases.filter(namesRawPod).map((alias) => besideComponent(alias, own.parent)),
  };
  return {
    component: { ...own, aliases: aliases.filter((alias) => !namesRawPod(alias)) },
    child: pulumi.mergeOptions(pulumi.mergeOptions(needed, forwarded), childOptions),
  };
}

type AliasInput = NonNullable<pulumi.ResourceOptions["aliases"]>[number];

function namesRawPod(alias: AliasInput): boolean {
  if (typeof alias === "string") return alias.split("::")[2]?.split("$").at(-1) === POD_TYPE;
  return !pulumi.Output.isInstance(alias) && "type" in alias && alias.type === POD_TYPE;
}

/** An alias that names no parent means the same parent, which for the user is the component's. */
function besideComponent(alias: AliasInput, parent: pulumi.Resource | undefined): AliasInput {
  return typeof alias === "string" ? alias : { parent: parent ?? pulumi.rootStackResource, ...(alias as pulumi.Alias) };
}
