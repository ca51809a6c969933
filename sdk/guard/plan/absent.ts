import { mayReplace } from "../../drift/repair/plan";
import type { GuardedResource, RunSettings } from "../resource";
import type { GuardAnnotations } from "./annotations";
import { planReplacement } from "./existing";
import type { RegistrationPlan } from "./registration";
import { mayHaveInterruptedReplacement } from "./without-read";

export interface Absence {
  /** False when the object may exist under another name or API version. */
  surely: boolean;
  /** A new value for the token annotation, which differs from whatever the state has stored. */
  token: string;
}

/**
 * For an object that is not there. If it is new, the engine creates it. If it was deleted, the new token plans a
 * replacement, or else an update that the `beforeUpdate` hook stops.
 */
export function planAbsent(
  resource: GuardedResource,
  own: GuardAnnotations,
  settings: RunSettings,
  { surely, token }: Absence,
): RegistrationPlan {
  const annotation = { [own.tokenKey]: token };
  const replaces =
    surely && !resource.partial && settings.mode === "repair" && mayReplace(resource.object, settings.allowReplace);
  if (replaces) return planReplacement(own, annotation);
  const deleteBeforeReplace = mayHaveInterruptedReplacement(resource, own, settings);
  return { annotations: { ...own.onEveryWrite, ...annotation }, ignoredAnnotations: [], deleteBeforeReplace };
}
