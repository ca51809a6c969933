import type * as pulumi from "@pulumi/pulumi";
import { detached } from "../../pulumi/detached";
import { derive } from "../../pulumi/inputs";
import { checksum } from "../common/checksums";
import type { Kind } from "./kinds";

const MAX_LABEL_VALUE = 63;

/**
 * The label that selects a workload's Pods. A selector cannot change, so neither may this. The key has the kind, so
 * that namesakes do not select each other's Pods, and is our own, so that no label of the user's clashes with it.
 */
export function madeLabels(kind: Kind, name: pulumi.Input<string>): Record<string, pulumi.Input<string>> {
  return { [madeKey(kind)]: detached(derive(name, asLabelValue)) };
}

export function madeKey(kind: Kind): string {
  return `plumbline/${kind.toLowerCase()}`;
}

function asLabelValue(name: string): string {
  if (name.length <= MAX_LABEL_VALUE) return name;
  // No name has "_", so a shortened name is never another's.
  const suffix = `_${checksum(name).slice(0, 10)}`;
  return name.slice(0, MAX_LABEL_VALUE - suffix.length) + suffix;
}
