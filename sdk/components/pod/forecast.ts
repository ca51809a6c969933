import type * as pulumi from "@pulumi/pulumi";
import type { Fields } from "../../kube/object";
import type { EffectiveResources } from "../../limits/effective";
import type { Prediction } from "../../limits/predict";
import { resolveOutputs } from "../../pulumi/outputs";
import { providerOf } from "../common/children";
import { limitRangesFor, predictPod, type LimitRangeQuery, type LimitRangeSet } from "../common/limit-ranges";
import { withEarlierRanges } from "../common/earlier-ranges";

export interface ForecastQuery extends LimitRangeQuery {
  /** What `earlierRanges` returned. */
  earlier: readonly pulumi.Resource[];
}

/** What the namespace's LimitRanges make of a component's Pod. */
export interface Forecast {
  set: LimitRangeSet;
  prediction: Prediction;
  /** The prediction's, but not determined if the namespace may have more LimitRanges. */
  effective?: EffectiveResources;
  /** The declared spec, resolved. */
  spec: unknown;
  /** Whether a container's name or resources are secret. */
  secret: boolean;
}

/** @param rendered what `expandSpec` returned */
export async function forecastPod(
  component: pulumi.ComponentResource,
  query: ForecastQuery,
  rendered: object,
): Promise<Forecast> {
  // Resolved as they are, the spec's Promises would each be unknown as a whole for one unknown value inside.
  const fields = Object.entries(rendered).map(async ([key, value]: [string, unknown]) => [key, await value]);
  const spec = Object.fromEntries(await Promise.all(fields)) as Fields;
  const { earlier, provider = providerOf(component) } = query;
  const set = await withEarlierRanges(component, await limitRangesFor(component, query), earlier, provider);
  const prediction = await predictPod(spec, set);
  const { effective, secret } = prediction;
  return {
    set,
    prediction,
    effective: effective && { ...effective, determined: effective.determined && set.complete },
    spec: (await resolveOutputs(spec)).known,
    secret,
  };
}
