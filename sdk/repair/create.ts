import { setTimeout as sleep } from "node:timers/promises";
import { ClusterError, type Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import type { KubeObject } from "../kube/object";

const SETTLING_ATTEMPTS = 8;
const POLL_MS = 250;

/** The object's kind, namespace, ServiceAccount or class is not there, or not ready yet. */
export function lacksPrerequisite(error: unknown): boolean {
  if (error instanceof ClusterError && error.reason === "UnknownKind") return true;
  return hasStatus(error, 404, 405) || (hasStatus(error, 403) && /not found|no \w+ with name/.test(error.message));
}

/** Throws unless the server would accept the object, were its name free. */
export async function tryCreate(cluster: Cluster, object: KubeObject, fieldManager: string): Promise<void> {
  try {
    await cluster.create(object, { dryRun: true, fieldManager, fieldValidation: "Ignore" });
  } catch (error) {
    // The name is the last thing that the server looks at, after admission and validation.
    if (!hasStatus(error, 409) || error.reason !== "AlreadyExists") throw error;
  }
}

/** A plain create, because an apply would overwrite an object that someone has made since the check. */
export function createObject(cluster: Cluster, object: KubeObject, fieldManager: string): Promise<KubeObject> {
  // The deployer had unknown fields dropped too, and to fail on one here could leave an object deleted.
  return onceSettled(() => cluster.create(object, { fieldManager, fieldValidation: "Ignore" }));
}

/** For a deployer that applies, whose next apply would conflict with a create. It is not forced, so it overwrites nothing. */
export function createByApply(cluster: Cluster, object: KubeObject, fieldManager: string): Promise<KubeObject> {
  return onceSettled(() => cluster.apply(object, { fieldManager, fieldValidation: "Ignore" }));
}

/** Tries a write again while what the object needs may still be on its way. */
async function onceSettled<T>(write: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!lacksPrerequisite(error) || attempt === SETTLING_ATTEMPTS) throw error;
      await sleep(POLL_MS * attempt);
    }
  }
}
