import { mayReplace } from "../../drift/repair/plan";
import type { Settings } from "../../drift/settings";
import type { GuardedResource } from "../resource";
import type { GuardAnnotations } from "./annotations";
import type { RegistrationPlan } from "./registration";

/** For an object that was not read: it plans nothing of its own, and puts the annotations only on a new object. */
export function planWithoutRead(
  resource: GuardedResource,
  own: GuardAnnotations,
  settings: Settings,
): RegistrationPlan {
  const deleteBeforeReplace = mayHaveInterruptedReplacement(resource, own, settings);
  return { annotations: own.onEveryWrite, ignoredAnnotations: own.keys, deleteBeforeReplace };
}

/**
 * Whether the guard may have begun to replace this object in an update that stopped between the deletion and the create.
 * Unless it is told to delete first, the engine finishes that by creating the object and then deleting its name.
 */
export function mayHaveInterruptedReplacement(
  { object, partial }: GuardedResource,
  { autoNamed }: GuardAnnotations,
  { allowReplace }: Settings,
): boolean {
  return !partial && !autoNamed && mayReplace(object, allowReplace);
}
