import type { KubeObject, Location } from "../kube/object";

/** For a chart's child, whose `secrets` include the values that merely contain one of the chart's. */
export interface Rendering {
  /** The places that Pulumi marks as secret. Only these are secrets of the run: a rendered file is mostly not. */
  marked: readonly Location[];
  /** The places that the fingerprint leaves out. */
  notInFingerprint: readonly Location[];
}

/** Where a declaration comes from, which decides who its deployer is and whether it is known to be deployed. */
export type Origin =
  /** A stack's stored inputs, which are exactly what was deployed. */
  | { kind: "stack"; outputs?: KubeObject; fieldManager?: string; protect?: boolean }
  /** A running program. The annotation `fingerprintKey` on the live object tells what it last deployed. */
  | { kind: "program"; fingerprintKey: string; rendering?: Rendering }
  /** A file. Nothing tells whether it was deployed. */
  | { kind: "manifest" };

/** An object as someone declared it. */
export interface Declaration {
  object: KubeObject;
  origin: Origin;
  /** Where Pulumi marks it as secret. */
  secrets?: readonly Location[];
  /** It is a `*Patch` resource, and speaks only for the fields that it has. */
  partial?: boolean;
  ignoreChanges?: readonly string[];
}

export function renderingOf({ origin }: Declaration): Rendering | undefined {
  return origin.kind === "program" ? origin.rendering : undefined;
}

/** The live object as Pulumi last saw it, if the declaration is a stack's. */
export function stateOutputsOf({ origin }: Declaration): KubeObject | undefined {
  return origin.kind === "stack" ? origin.outputs : undefined;
}
