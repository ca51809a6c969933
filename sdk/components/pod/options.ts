import type * as pulumi from "@pulumi/pulumi";
import { divideOptions, type DividedOptions } from "./forwarded-options";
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
export function splitOptions(options: PodOptions): DividedOptions {
  // The provider's own list has gaps, and for those it plans an update that the server refuses.
  const fixed = POD_SPEC_FIELDS.filter((key) => !UPDATABLE.includes(key));
  // The name is explicit, so a new Pod cannot exist beside the old one.
  const needed = { replaceOnChanges: fixed.map((key) => `spec.${key}`), deleteBeforeReplace: true };
  return divideOptions(options, POD_TYPE, needed);
}
