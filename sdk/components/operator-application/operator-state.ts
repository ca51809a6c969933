import { ClusterError, type Cluster } from "../../cluster/cluster";
import {
  describeRef,
  field,
  isFields,
  listAt,
  textAt,
  valueAt,
  type KubeObject,
  type ObjectRef,
} from "../../kube/object";
import { escapeText } from "../../report/escape";

const MAX_PODS = 5;

function troubles(object: KubeObject): string[] {
  return listAt(object, "status", "conditions").flatMap((condition) => {
    const [type, status, reason, message] = ["type", "status", "reason", "message"].map((key) =>
      textAt(condition, key),
    );
    const bad = type === "ReplicaFailure" ? status === "True" : status === "False";
    return bad && (message ?? reason) ? [`${type}=${status}: ${message ?? reason}`] : [];
  });
}

function describeWorkload(workload: KubeObject): string {
  const count = (...location: string[]) => valueAt(workload, location) as number | undefined;
  const ready = count("status", "readyReplicas") ?? count("status", "numberReady") ?? 0;
  const wanted = count("spec", "replicas") ?? count("status", "desiredNumberScheduled") ?? 0;
  return [`${ready} of ${wanted} ready`, ...troubles(workload)].join("; ");
}

/** A termination message is left out: it is the container's own output, and may have a secret. */
function describeContainer(status: unknown): string {
  const ended = valueAt(status, ["state", "terminated"]) ?? valueAt(status, ["lastState", "terminated"]);
  const state = textAt(status, "state", "waiting", "reason") ?? (field(status, "ready") ? "ready" : "not ready");
  const restarts = Number(field(status, "restartCount") ?? 0);
  return [
    `container ${textAt(status, "name")} ${state}`,
    ...(restarts > 0 ? [`${restarts} restarts`] : []),
    ...(ended
      ? [`last exit code ${Number(field(ended, "exitCode"))} (${textAt(ended, "reason") ?? "no reason"})`]
      : []),
  ].join(", ");
}

function describePod(pod: KubeObject): string {
  const containers = [...listAt(pod, "status", "initContainerStatuses"), ...listAt(pod, "status", "containerStatuses")];
  const details = containers.length > 0 ? containers.map(describeContainer) : troubles(pod);
  return [`  Pod ${pod.metadata.name}: ${textAt(pod, "status", "phase") ?? "Pending"}`, ...details].join("; ");
}

async function describeOne(cluster: Pick<Cluster, "get" | "list">, ref: ObjectRef): Promise<string[]> {
  const lines: string[] = [];
  try {
    const workload = await cluster.get(ref);
    lines.push(`${describeRef(ref)}: ${workload ? describeWorkload(workload) : "does not exist"}`);
    const labels = valueAt(workload, ["spec", "selector", "matchLabels"]);
    if (!isFields(labels)) return lines;
    const labelSelector = Object.entries(labels)
      .map((label) => label.join("="))
      .join(",");
    const pods = await cluster.list({ apiVersion: "v1", kind: "Pod", namespace: ref.namespace, labelSelector });
    return [...lines, ...pods.slice(0, MAX_PODS).map(describePod)];
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return [...lines, error.message];
  }
}

/** A line for each workload and Pod, for a user who wonders why the operator has done nothing. */
export async function describeOperator(cluster: Pick<Cluster, "get" | "list">, workloads: ObjectRef[]) {
  return (await Promise.all(workloads.map((ref) => describeOne(cluster, ref)))).flat().map(escapeText);
}
