import { tierOf, type Tier } from "../../kube/creation-order";
import { isPod } from "../../kube/kinds";
import { groupKind, valueAt, type KindRef } from "../../kube/object";

export const APPLICATION = { apiVersion: "app.k8s.io/v1beta1", kind: "Application" };
export const APPLICATION_CRD = "applications.app.k8s.io";

/** The kinds that an operator runs as. */
export function isWorkload(ref: KindRef): boolean {
  return ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"].includes(groupKind(ref));
}

export function isJob(ref: KindRef): boolean {
  return groupKind(ref) === "Job.batch";
}

/** The kinds that do their work when they are created. */
export function runsOnce(ref: KindRef): boolean {
  return isJob(ref) || isPod(ref);
}

/** Whether a Job is deleted some time after its end. */
export function expires(manifest: KindRef): boolean {
  return isJob(manifest) && valueAt(manifest, ["spec", "ttlSecondsAfterFinished"]) != null;
}

/** The kinds whose deletion takes a user's data with it. */
export function containsData(ref: KindRef): boolean {
  return ["Namespace", "PersistentVolumeClaim", "PersistentVolume"].includes(groupKind(ref));
}

/** The stages that `stepsOf` puts in order. */
type OperatorStage = "crds" | "namespaces" | "accounts" | "configuration" | "workloads" | "webhooks";
export const RESOURCE_STAGES = ["resourceAccounts", "resourceConfiguration", "resources"] as const;
export type Stage = OperatorStage | (typeof RESOURCE_STAGES)[number];

const STAGES: Record<Tier, { operator: Stage; managed: Stage }> = {
  crds: { operator: "crds", managed: "crds" },
  namespaces: { operator: "namespaces", managed: "namespaces" },
  accounts: { operator: "accounts", managed: "resourceAccounts" },
  // A finalizer often needs the credentials in a Secret, so these outlive the resources beside them.
  configuration: { operator: "configuration", managed: "resourceConfiguration" },
  other: { operator: "configuration", managed: "resources" },
  // The provider waits for a Service's endpoints and a claim's volume, which may come only with the Pods.
  services: { operator: "workloads", managed: "resources" },
  workloads: { operator: "workloads", managed: "resources" },
  webhooks: { operator: "webhooks", managed: "resources" },
};

/** @param managed whether the object is one of `resources`, or of a kind that the operator serves */
export function stageOf(ref: KindRef, managed: boolean): Stage {
  return STAGES[tierOf(ref)][managed ? "managed" : "operator"];
}
