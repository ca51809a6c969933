import type * as pulumi from "@pulumi/pulumi";
import type { Checked } from "../check/checker";
import type { Cluster } from "../cluster/cluster";
import type { Verdict } from "../drift/judge/verdict";
import type { Mode, Settings } from "../drift/settings";
import type { KubeObject, Location } from "../kube/object";
import type { Handler } from "../pulumi/hooks";
import type { LiveValue, Plan } from "./plan/situation";

/** For a chart's child, whose `secrets` include the values that merely contain one of the chart's. */
interface Rendering {
  /** The places that Pulumi marks as secret. Only these are secrets of the run: a rendered file is mostly not. */
  marked: readonly Location[];
  /** The places that the fingerprint leaves out. */
  notInFingerprint: readonly Location[];
}

/** A Kubernetes resource on its way to being registered. */
export interface GuardedResource {
  type: string;
  name: string;
  urn: string;
  opts: pulumi.CustomResourceOptions;
  /** Values that a preview does not know are `UNKNOWN`, even `metadata`'s fields. */
  object: KubeObject;
  secrets: Location[];
  rendering?: Rendering;
  hasUnknowns: boolean;
  /** A `*Patch` resource. */
  partial: boolean;
  cluster(): Promise<Cluster | undefined>;
}

export interface CheckedLiveObject extends Checked {
  verdict: Verdict;
}

/** What the guard has decided for one resource. */
export interface Guarded {
  plan: Plan;
  /** Those of the plan's live values that contain a secret of the run. */
  pastedSecrets?: LiveValue[];
  handlers?: Partial<Record<"beforeUpdate" | "beforeCreate", Handler>>;
  /** Why the run must stop if the engine comes to create the resource. */
  creationRefusal?: string;
}

/** Why the cluster would reject a workload's Pods. The messages name the workload, and are safe to show. */
export type Refusal = readonly string[];

/** What a component asks of the guard for one child. */
export interface ChildGuarding {
  /** Change a Pod's images without replacing it. */
  imageInPlace?: boolean;
  /** The component has asked the LimitRanges itself, and has given the warnings. This is the refusal that stops the run. */
  refusal?: () => Promise<Refusal | undefined>;
  /** A workload under a fixed name. */
  keepsName?: boolean;
}

/** Sees each Kubernetes object before the guard does. It may add annotations, or throw to refuse the object. */
export type Stage = (resource: GuardedResource) => Promise<{ annotations?: Record<string, string> } | undefined>;

/** The settings in force, with the mode decided. */
export type RunSettings = Settings & { mode: Mode };
