import type { Cluster } from "../../cluster/cluster";
import { keyOfObject, type KubeObject } from "../../kube/object";

/** What a run does about one object of a Release. */
interface ReleaseObject {
  /** It is missing, and the plan creates it. */
  isCreated: boolean;
}

/** The objects of the Releases that a run has found to be the stack's, for the `*Patch` resources on them. */
export class ReleaseObjects {
  private readonly objects = new Map<string, Promise<ReleaseObject>>();

  /** @param repaired settles when the release's repair is over */
  note(cluster: Cluster, object: KubeObject, what: ReleaseObject, repaired: Promise<unknown>): void {
    this.objects.set(
      cluster.server + keyOfObject(object),
      repaired.then(() => what),
    );
  }

  /** Waits for the object's repair, since a patch goes on top of it. Undefined if it is no Release's. */
  async afterRepair(cluster: Cluster, object: KubeObject): Promise<ReleaseObject | undefined> {
    return this.objects.get(cluster.server + keyOfObject(object));
  }
}
