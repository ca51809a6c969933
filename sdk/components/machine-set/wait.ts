import type { Cluster } from "../../cluster/cluster";
import { hasStatus } from "../../cluster/errors";
import { describeRef, refOf, textAt, type KindRef, type KubeObject, type ObjectRef } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import { pollUntilNone, type PollOptions } from "../common/polling";
import { complaintsOf, rolls, whyUnavailable } from "./availability";
import { isOpenShift, KINDS } from "./manifests";
import { peek } from "./partly-known";
import { prerequisiteRefs } from "./prerequisites";

const MOST_MACHINES_NAMED = 3;

/** The objects that a set's selector takes, or none if they may not be listed. */
async function selectedBy(cluster: Cluster, set: KubeObject, kind: KindRef): Promise<KubeObject[]> {
  const labels = Object.entries(peek(set, "spec", "selector", "matchLabels") ?? {});
  const labelSelector = labels.map((label) => label.join("=")).join(",");
  return cluster.list({ ...kind, namespace: set.metadata.namespace, labelSelector }).catch((error: unknown) => {
    if (hasStatus(error, 403)) return [];
    throw error;
  });
}

async function outstanding(cluster: Cluster, ref: ObjectRef): Promise<string[]> {
  const set = await cluster.get(ref);
  const reason = whyUnavailable(set, set && rolls(set) ? await selectedBy(cluster, set, KINDS.revision) : []);
  return reason === undefined ? [] : [`${describeRef(ref)} ${reason}`];
}

/** What may explain why a set has no machines. OpenShift says it only on each Machine. */
async function causesOf(cluster: Cluster, ref: ObjectRef): Promise<string[]> {
  const set = await cluster.get(ref);
  if (set === undefined) return [];
  const machines = isOpenShift(set) ? await selectedBy(cluster, set, KINDS.openShiftMachine) : [];
  const troubled = machines.filter((machine) => textAt(machine, "status", "phase") !== "Running");
  const complaints = [set, ...troubled.slice(0, MOST_MACHINES_NAMED)].flatMap((object) =>
    complaintsOf(object).map((complaint) => `${describeRef(refOf(object))}: ${complaint.replace(/\s+/g, " ")}`),
  );
  const missing = (await prerequisiteRefs(cluster, set)).map(async (needed) =>
    (await cluster.get(needed).catch(() => UNKNOWN)) === undefined ? [`${describeRef(needed)} does not exist`] : [],
  );
  return [...(await Promise.all(missing)).flat(), ...complaints];
}

/** Resolves when all these sets have their machines, and fails with what it saw last if the time is up first. */
export async function waitForSets(cluster: Cluster, refs: readonly ObjectRef[], polling: PollOptions): Promise<void> {
  const ask = async () => (await Promise.all(refs.map((ref) => outstanding(cluster, ref)))).flat();
  const left = await pollUntilNone(ask, polling);
  if (left.length === 0) return;
  const causes = await Promise.all(refs.map((ref) => causesOf(cluster, ref).catch(() => [])));
  throw new Error(
    [
      `its machines were not available within ${polling.timeoutSeconds}s.`,
      ...[...new Set([...left, ...causes.flat()])].map((line) => `  ${line}`),
      "Old sets and templates are kept, and the next pulumi up waits again. For slow machines, raise timeoutSeconds.",
    ].join("\n"),
  );
}
