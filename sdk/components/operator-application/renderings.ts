import { withValuesAt } from "../../kube/draft";
import { isFields, isSameValue, valueAt, type KubeObject, type Location } from "../../kube/object";
import { DISGUISES } from "./disguises";
import type { Disguised } from "./secret-trace";

export interface Renderings {
  objects: KubeObject[];
  /** With the same values, so it differs where the chart generates one. */
  again: KubeObject[];
  disguised: Disguised[];
}

/**
 * Renders a chart as often as it takes to tell its generated and its secret values. The renderings go one at a time,
 * since the downloads share Helm's cache.
 * @param render gives undefined where the provider is not known yet
 */
export async function renderingsOf(
  render: (values: unknown) => Promise<KubeObject[] | undefined>,
  values: unknown,
  secretPlaces: Location[],
): Promise<Renderings | undefined> {
  const objects = await render(values);
  if (!objects) return undefined;
  const again = (await render(values)) ?? objects;

  // The keys at the top are the chart's own, even if the values are secret as a whole.
  const isWhole = isFields(values) && secretPlaces.some((at) => at.length === 0);
  const places = isWhole ? Object.keys(values).map((key) => [key]) : secretPlaces;
  const secrets = places.map((at) => valueAt(values, at));
  const disguised: Disguised[] = [];
  for (const disguise of Object.values(DISGUISES)) {
    const changes = places.map((at, index) => [at, disguise.change(secrets[index])] as const);
    const changed = withValuesAt(values, changes);
    if (isSameValue(values, changed)) continue;
    disguised.push({ disguise, secrets, objects: (await render(changed).catch(() => undefined)) ?? [] });
  }
  return { objects, again, disguised };
}
