import { withValuesAt } from "../../kube/draft";
import { podSpecLocation } from "../../kube/kinds";
import { textAt, valueAt } from "../../kube/object";
import { referencesOfPod } from "../../kube/pod-references";
import { mapDeferred } from "../../pulumi/outputs";
import type { OperatorManifest } from "./args";
import { allLeavesOf } from "./differences";

/** A manifest's Pod spec without its Outputs, if it has one. */
export function plainPodSpec(manifest: OperatorManifest): unknown {
  const at = podSpecLocation(manifest);
  return at && valueAt({ spec: mapDeferred(manifest.spec, () => undefined) }, at);
}

/** The objects that a manifest's Pods need. An optional one counts: without its certificate a Pod starts, but is never ready. */
export function needsOf(manifest: OperatorManifest): { kind: string; name: string }[] {
  const spec = plainPodSpec(manifest);
  const options = allLeavesOf(spec).flatMap(([at]) => (at.at(-1) === "optional" ? [[at, false] as const] : []));
  const others = Object.entries({ ServiceAccount: "serviceAccount", PriorityClass: "priorityClassName" }).flatMap(
    ([kind, key]) => {
      const name = textAt(spec, key);
      return name === undefined ? [] : [{ kind, name }];
    },
  );
  return [...referencesOfPod(withValuesAt(spec, options)), ...others];
}
