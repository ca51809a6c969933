import { UNKNOWN } from "../../kube/unknown";
import { resolveOutputs } from "../../pulumi/outputs";
import { Problems } from "../../validation/problems";
import { providerOf } from "../common/children";
import { withEarlierRanges } from "../common/earlier-ranges";
import { enforcePrediction, limitRangesFor, predictPod } from "../common/limit-ranges";
import type { Named, ServerContext } from "./context";
import { checkHeapFits, formatMebibytes, heapFor } from "./heap";
import { defaultResources } from "./spec";

/** The server accepts a Deployment whose Pods it will refuse, and `pulumi up` would then wait ten minutes for them. */
export async function checkLimits({ component, subject, earlierRanges }: ServerContext, args: Named): Promise<void> {
  const { name, resources = defaultResources(), initContainers, limitCheck } = args;
  const ranges = await withEarlierRanges(
    component,
    await limitRangesFor(component, args),
    earlierRanges,
    providerOf(component),
  );
  const prediction = await predictPod({ containers: [{ name, resources }], initContainers }, ranges);
  await enforcePrediction(component, subject, prediction, limitCheck);

  // The heap follows only a declared limit, so that what is rendered never depends on a read.
  const [containerName, heap] = (await resolveOutputs([name, args.heap])).known as unknown[];
  const limit = prediction.effective?.containers[String(containerName)]?.limits.memory;
  if (limit?.source !== "LimitRange" || heap === UNKNOWN || prediction.secret) return;
  const problems = new Problems(subject);
  const source = `LimitRange ${limit.limitRange}'s default memory limit`;
  checkHeapFits(problems, heap ?? formatMebibytes(heapFor(undefined)), limit.value, source);
  problems.throwIfAny();
}
