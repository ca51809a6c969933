import type { Declaration } from "../check/declaration";
import type { Verdict } from "../drift/judge/verdict";
import { planRepair } from "../drift/repair/plan";
import { isHelmHook, withHelmMarks } from "../kube/helm";
import type { KubeObject } from "../kube/object";
import { PULUMI_UPDATER } from "../kube/pulumi-provider";
import type { HelmOwner } from "./helm-owner";

// A repair writes as the object's deployer would, so that the next deployment meets no conflict.

export interface WriterHints {
  /** The field manager for a manifest whose object does not show its deployer. */
  deployer?: string;
  /** How Helm has written the other objects of the same release, or of the same manifests. */
  helm?: HelmOwner;
}

export function fieldManagerFor(
  { origin, partial }: Declaration,
  verdict: Verdict | undefined,
  { deployer, helm }: WriterHints,
): string {
  const deployers = verdict?.managers.filter(({ role }) => role === "deployer") ?? [];
  // A Patch must not take over the provider's shared name, which may own the rest of the object.
  if (origin.kind === "stack") return partial ? (origin.fieldManager ?? "plumbline") : PULUMI_UPDATER;
  if (origin.kind === "release") {
    // The record does not tell `helm` from `helm.exe`, and to an apply they are two managers.
    const applier = deployers.find(({ entry }) => entry.operation === "Apply")?.name;
    return (origin.applies && (applier ?? (helm?.applies && helm.fieldManager))) || origin.fieldManager;
  }
  if (verdict && deployers.length > 0) return planRepair(verdict).fieldManager;
  return deployer?.replaceAll("*", "") || "plumbline";
}

/** An applier's managedFields entry vanishes when edits take all its fields, yet they must go back to it. */
export function withApplier(declaration: Declaration, verdict: Verdict, hints: WriterHints): Verdict {
  const { origin, partial } = declaration;
  if (origin.kind === "release" && !origin.applies) return { ...verdict, managers: [] };
  const ofPatch = partial && origin.kind === "stack" ? origin.fieldManager : undefined;
  const name = origin.kind === "release" ? fieldManagerFor(declaration, verdict, hints) : ofPatch;
  if (name === undefined) return verdict;
  return { ...verdict, managers: [{ name, role: "deployer", entry: { manager: name, operation: "Apply" } }] };
}

/** An object as its deployer would create it. */
export function creationOf(
  declaration: Declaration,
  { declared, verdict }: { declared: KubeObject; verdict?: Verdict },
  hints: WriterHints,
): { object: KubeObject; fieldManager: string; applies: boolean } {
  const { origin } = declaration;
  const { helm } = hints;
  if (origin.kind === "manifest" && helm && !isHelmHook(declared))
    return { ...helm, object: withHelmMarks(declared, helm.release) };
  const applies = origin.kind === "release" && origin.applies;
  return { object: declared, fieldManager: fieldManagerFor(declaration, verdict, hints), applies };
}
