import { groupKind, valueAt, type KindRef, type KubeObject, type Location } from "../kube/object";
import { predictResources } from "./predict";

const TEMPLATE = ["spec", "template", "spec"];

const POD_SPECS = new Map<string, Location>([
  ["Deployment.apps", TEMPLATE],
  ["StatefulSet.apps", TEMPLATE],
  ["DaemonSet.apps", TEMPLATE],
  ["ReplicaSet.apps", TEMPLATE],
  ["ReplicationController", TEMPLATE],
  ["Job.batch", TEMPLATE],
  ["CronJob.batch", ["spec", "jobTemplate", ...TEMPLATE]],
]);

export function hasPodTemplate(object: KindRef): boolean {
  return POD_SPECS.has(groupKind(object));
}

/**
 * Why a workload would get no Pods. The server accepts such a workload, and only its controller meets the refusal.
 * Not for a `*Patch`, whose template is only a part of the real one. The messages do not name the object.
 * @param secrets places in the object whose values must stay out of the messages
 */
export function limitWarnings(
  object: KubeObject,
  limitRanges: readonly KubeObject[],
  secrets: readonly Location[] = [],
): string[] {
  const at = POD_SPECS.get(groupKind(object));
  if (at === undefined) return [];
  const inSpec = secrets
    .filter((location) => location.slice(0, at.length).every((step, index) => step === at[index]))
    .map((location) => location.slice(at.length));
  const { verdict, rejections, undetermined } = predictResources(valueAt(object, at), limitRanges, inSpec);
  const lead = `the cluster ${verdict === "rejected" ? "will" : "may"} reject its Pods`;
  return [...rejections.map(({ message }) => `${lead}: ${message}`), ...undetermined];
}
