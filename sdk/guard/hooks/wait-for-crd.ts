import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Cluster } from "../../cluster/cluster";
import { refOf, valueAt, type KubeObject } from "../../kube/object";

const PAUSE_MS = 250;
const MOST_READS = 20;

/**
 * Waits until the server has answered a CRD's repair in its status. The provider updates a CRD by a read and a PUT,
 * which fails if that answer comes between the two.
 */
export async function waitForCrdStatus(cluster: Cluster, patched: KubeObject): Promise<void> {
  let last = patched;
  for (let reads = 0; reads < MOST_READS; reads++) {
    await sleep(PAUSE_MS);
    // The repair is made, so a read that fails must not say otherwise.
    const now = await cluster.get(refOf(patched)).catch(() => undefined);
    if (now === undefined) return;
    const accepted = isDeepStrictEqual(valueAt(now, ["status", "acceptedNames"]), valueAt(now, ["spec", "names"]));
    if (accepted && now.metadata.resourceVersion === last.metadata.resourceVersion) return;
    last = now;
  }
}
