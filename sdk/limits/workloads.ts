import { isPod, podSpecLocation } from "../kube/kinds";
import { valueAt, type KubeObject, type Location } from "../kube/object";
import { predictResources } from "./predict";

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
  const at = podSpecLocation(object);
  if (at === undefined || isPod(object)) return [];
  const inSpec = secrets
    .filter((location) => location.slice(0, at.length).every((step, index) => step === at[index]))
    .map((location) => location.slice(at.length));
  const { verdict, rejections, undetermined } = predictResources(valueAt(object, at), limitRanges, inSpec);
  const lead = `the cluster ${verdict === "rejected" ? "will" : "may"} reject its Pods`;
  return [...rejections.map(({ message }) => `${lead}: ${message}`), ...undetermined];
}
