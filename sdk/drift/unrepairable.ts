import type { Facts } from "./admission";
import type { Difference } from "./compare";
import { isPod } from "./kinds";
import { field, groupKind, textAt, type KubeObject } from "./object";
import { trailOf } from "./path";

/** Why drift is only reported, if it is. */
export function unrepairable(difference: Difference, live: KubeObject, facts: Facts): string | undefined {
  if (isDebugContainer(difference, live))
    return "a debug container goes only with its Pod, which is not replaced for that";
  const autoscaler = trailOf(difference.path) === "spec.replicas" ? autoscalerOf(live, facts) : undefined;
  return autoscaler ? `left to HorizontalPodAutoscaler ${autoscaler.metadata.name}` : dataAtRisk(difference, live);
}

export function isDebugContainer({ path }: Difference, live: KubeObject): boolean {
  return isPod(live) && path[1] === "ephemeralContainers";
}

export function autoscalerOf(live: KubeObject, { autoscalers = [] }: Facts): KubeObject | undefined {
  return autoscalers.find(
    (candidate) =>
      textAt(candidate, "spec", "scaleTargetRef", "kind") === live.kind &&
      textAt(candidate, "spec", "scaleTargetRef", "name") === live.metadata.name,
  );
}

/** KEDA takes the last step itself, beside the autoscaler that it makes. */
export function scalesToZero({ metadata, spec }: KubeObject): boolean {
  const isKedas =
    field(metadata.labels, "scaledobject.keda.sh/name") !== undefined || metadata.name?.startsWith("keda-hpa-");
  return isKedas === true || field(spec, "minReplicas") === 0;
}

/** Updates that a controller answers by deleting volumes. */
function dataAtRisk({ path, declared, live: value }: Difference, live: KubeObject): string | undefined {
  switch (`${groupKind(live)} ${trailOf(path)}`) {
    case "PersistentVolume spec.persistentVolumeReclaimPolicy": {
      const isReleased = ["Released", "Failed"].includes(textAt(live, "status", "phase") ?? "");
      return isReleased && value === "Retain" ? "its claim is gone, so a repair would delete its data" : undefined;
    }
    case "StatefulSet.apps spec.replicas": {
      const deletes = textAt(live, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") === "Delete";
      return deletes && Number(value) > Number(declared ?? 1) ? "scaling it down would delete claims" : undefined;
    }
    default:
      return undefined;
  }
}
