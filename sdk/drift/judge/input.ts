import type { KubeObject, Location } from "../../kube/object";
import type { Schema } from "../../kube/schema";
import type { ManagerRoles } from "../field-managers";
import type { ActiveRule } from "../ignore-rules";
import type { RelatedObjects } from "../known/admission-plugins";
import type { History } from "../history";
import type { DriftPolicy } from "../settings";

/** What is known beyond the two objects. It is gathered only for objects that need it. */
export interface Evidence {
  related?: RelatedObjects;
  /** What the server makes of the declaration, by a dry run. */
  admitted?: KubeObject;
  /** Why there was no dry run. */
  noDryRun?: string;
  /** Custom resources that have a controller work on this object. */
  targeting?: Listed & { objects: KubeObject[] };
  /** The hooks of the release's other revisions that may have written to this object. */
  earlierHooks?: Hook[];
  /** What the suspects do elsewhere in the cluster. */
  controllers?: Listed & { work: ControllerWork[]; lacksLeases?: boolean };
}

interface Listed {
  /** What could not be listed, such as `Leases`. */
  unread?: string;
}

/** Something that only a controller does. */
export interface ControllerWork {
  manager: string;
  /** Completes "NAME ...". */
  what: string;
  namespace?: string;
}

/** A Job or a Pod that Helm runs as it deploys a release. */
export interface Hook {
  name: string;
  /** Its containers' images, commands, arguments and variables. */
  text: string;
  /** The names under which it may write: the base names of its images and commands, and any `--field-manager`. */
  programs: string[];
  /** When it ran, in milliseconds by the clock of the machine that ran Helm. */
  ran?: { from: number; to: number };
}

/** What a Helm release does to an object, beside deploying its manifest. */
export interface ReleaseFacts {
  hooks: readonly Hook[];
  /** The revisions after the deployed one, each with its form of the object, if it has the object. */
  unfinished: readonly { description: string; declared?: KubeObject }[];
  /** The stack's `*Patch` resources on the object. */
  patches?: readonly KubeObject[];
  /** Why no repair may touch the object, if none may. */
  frozen?: string;
}

/** The kinds of evidence, in the order in which they are gathered. */
export const WANTS = ["hooks", "related", "dry run", "targeting", "controllers"] as const;
export type Want = (typeof WANTS)[number];

/** A declaration and its live object, with what is known of them before any evidence is gathered. */
export interface JudgeInput {
  declared: KubeObject;
  live: KubeObject;
  schema: Schema;
  roles?: ManagerRoles;
  policy?: Pick<DriftPolicy, "controllers" | "strict" | "repairWriters">;
  /** A repair would be part of `pulumi up`, where nobody has asked for this one. */
  isInUpdate?: boolean;
  history?: History;
  rules?: readonly ActiveRule[];
  /** Unlike rules, these also hide a change to the declaration. */
  ignoreChanges?: readonly ActiveRule[];
  /** The declaration is a patch: it speaks only for the fields that it has. */
  partial?: boolean;
  /** The declaration is a manifest, to which the deployer adds labels of its own. */
  fromManifest?: boolean;
  release?: ReleaseFacts;
  /** The object as the deployer last saw it. */
  stored?: KubeObject;
  /** Where the declaration is known to differ from the live object, though its own value is not at hand. */
  withheld?: readonly Location[];
  /** The live object has the fingerprint that the state has, so no update has written to it since. */
  hasStoredFingerprint?: boolean;
}
