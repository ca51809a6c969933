import { isPod, podSpecLocation } from "../kube/kinds";
import { valueAt, type KubeObject, type Location } from "../kube/object";
import { startsWith } from "../kube/path";
import { predictResources, type Prediction } from "./predict";

/**
 * What becomes of a workload's Pods. The server accepts a workload whose Pods it refuses, and only its controller meets
 * the refusal. Not for a `*Patch`, whose template is only a part of the real one.
 * @param secrets places in the object whose values must stay out of the messages
 */
export function predictTemplate(
  object: KubeObject,
  limitRanges: readonly KubeObject[],
  secrets: readonly Location[] = [],
): Prediction | undefined {
  const at = podSpecLocation(object);
  if (at === undefined || isPod(object)) return undefined;
  const inSpec = secrets
    .filter((location) => location.slice(0, at.length).every((step, index) => step === at[index]))
    .map((location) => location.slice(at.length));
  return predictResources(valueAt(object, at), limitRanges, inSpec);
}

/** Why a workload would get no Pods, or might. The messages do not name the object. */
export function templateWarnings({ verdict, rejections, undetermined }: Prediction): string[] {
  const lead = `the cluster ${verdict === "rejected" ? "will" : "may"} reject its Pods`;
  return [...rejections.map(({ message }) => `${lead}: ${message}`), ...undetermined];
}

const COUNTS: Location[] = [
  ["spec", "replicas"],
  ["spec", "parallelism"],
];

/** The values that keep a workload from making Pods from its template. */
const IDLE: [at: Location, value: unknown][] = [
  ...COUNTS.map((at): [Location, unknown] => [at, 0]),
  [["spec", "suspend"], true],
  [["spec", "paused"], true],
  [["spec", "jobTemplate", "spec", "suspend"], true],
  [["spec", "jobTemplate", "spec", "parallelism"], 0],
];

export function isIdle(workload: unknown): boolean {
  return IDLE.some(([at, value]) => valueAt(workload, at) === value);
}

/** A write to a workload that exists. */
export interface WorkloadUpdate {
  declared: KubeObject;
  live: KubeObject;
  /** Where it puts the declared value in the live one's place. */
  written: readonly Location[];
}

const NEEDS_PODS: Record<string, (update: WorkloadUpdate, writes: (at: Location) => boolean) => boolean> = {
  "its template changes": ({ declared }, writes) => writes(podSpecLocation(declared)?.slice(0, -1) ?? []),
  "it grows": ({ declared, live }, writes) =>
    COUNTS.some((at) => writes(at) && Number(valueAt(declared, at) ?? 1) > Number(valueAt(live, at) ?? 1)),
  "it wakes": ({ live }, writes) => IDLE.some(([at, value]) => writes(at) && valueAt(live, at) === value),
};

/** Whether an update has the workload's controller create Pods. A LimitRange does not bind those that exist. */
export function needsNewPods(update: WorkloadUpdate): boolean {
  const writes = (at: Location) => update.written.some((place) => startsWith(place, at) || startsWith(at, place));
  return !isIdle(update.declared) && Object.values(NEEDS_PODS).some((holds) => holds(update, writes));
}
