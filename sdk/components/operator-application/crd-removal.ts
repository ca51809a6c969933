import type { Cluster } from "../../cluster/cluster";
import { CRD_KIND } from "../../kube/kinds";
import { describeRef, refOf, type KubeObject } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { pollUntilNone, type PollOptions } from "../common/polling";
import type { Reader } from "./crd-wait";
import { servedKinds } from "./crds";

/** How long the garbage collector gets for objects that the stack's resources owned. */
const COLLECTION_SECONDS = 15;
const MAX_NAMED = 20;

async function liveCrds(cluster: Reader, names: string[]): Promise<KubeObject[]> {
  return (await Promise.all(names.map((name) => cluster.get({ ...CRD_KIND, name })))).filter(
    (crd) => crd !== undefined,
  );
}

/** The objects, in every namespace, that deleting the CRDs would destroy. What cannot be listed is never "none". */
export async function objectsUnder(cluster: Reader & Pick<Cluster, "resolve">, names: string[]): Promise<KubeObject[]> {
  const crds = (await liveCrds(cluster, names)).filter(({ metadata }) => !metadata.deletionTimestamp);
  const lists = await Promise.all(
    crds.map(async (crd) => {
      const [kind] = servedKinds(crd);
      if (kind && (await cluster.resolve(kind))) return cluster.list(kind);
      throw new Error(`CRD ${crd.metadata.name} is not served, so its objects cannot be listed. No CRD was deleted.`);
    }),
  );
  return lists.flat().filter(({ metadata }) => !metadata.deletionTimestamp);
}

export function nameObjects(objects: KubeObject[], most = MAX_NAMED): string {
  const names = objects.map((object) => escapeText(describeRef(refOf(object)))).sort();
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + more;
}

/**
 * Deletes the CRDs and waits until they are gone: all of them, or none while any has an object. The stack's own
 * resources are gone by now, so each object that is left is someone else's.
 */
export async function removeCrds(
  cluster: Reader & Pick<Cluster, "resolve" | "delete">,
  names: string[],
  polling: PollOptions,
): Promise<void> {
  const awaitingCollection = async () => {
    const objects = await objectsUnder(cluster, names);
    const owned = objects.length > 0 && objects.every(({ metadata }) => metadata.ownerReferences?.length);
    return owned ? [`${nameObjects(objects)} may be collected`] : [];
  };
  const timeoutSeconds = Math.min(COLLECTION_SECONDS, polling.timeoutSeconds);
  await pollUntilNone(awaitingCollection, { ...polling, timeoutSeconds });

  const crds = await liveCrds(cluster, names);
  const foreign = await objectsUnder(cluster, names);
  if (foreign.length > 0) {
    throw new Error(
      `Deleting the CRDs would destroy objects from outside this stack: ${nameObjects(foreign)}. ` +
        "No CRD was deleted, and the operator still runs. Delete those objects, or set deleteCrds to false.",
    );
  }
  await Promise.all(crds.map((crd) => cluster.delete(refOf(crd), { uid: crd.metadata.uid })));

  const deleted = new Set(crds.map(({ metadata }) => metadata.uid));
  const left = await pollUntilNone(async () => {
    const found = await liveCrds(cluster, names);
    // An operator may install its CRD again at once. That one has another UID, and waiting would not remove it.
    return found
      .filter(({ metadata }) => deleted.has(metadata.uid))
      .map(({ metadata }) => `CRD ${metadata.name} remains`);
  }, polling);
  if (left.length > 0) {
    throw new Error(
      `${left.join("; ")} after ${polling.timeoutSeconds}s. Look for objects whose finalizers the operator does not ` +
        "remove, then run the same command again.",
    );
  }
}
