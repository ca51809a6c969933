// A stack's state keeps one `ignoreChanges` list for a resource. The user's entries count as ignore rules. The guard's
// only quiet the provider, so an edit there is still drift. The separator and a suspended entry name
// annotations that no object has, so Pulumi does nothing with them.
import { GUARD_PREFIX } from "./annotations";

// Both names are stored in users' stacks, and must never change.
const SEPARATOR = `metadata.annotations["${GUARD_PREFIX}holds"]`;
const SUSPENDED = `metadata.annotations["${GUARD_PREFIX}suspended:`;

/** @param suspended those of the user's entries that Pulumi must not act on in this run */
export function joinIgnoreChanges(
  users: readonly string[],
  suspended: readonly string[],
  guards: readonly string[],
): string[] {
  const own = users.map((path) => (suspended.includes(path) ? `${SUSPENDED}${encodeURIComponent(path)}"]` : path));
  return [...own, SEPARATOR, ...new Set(guards)];
}

export function usersIgnoreChanges(stored: readonly string[]): string[] {
  const end = stored.indexOf(SEPARATOR);
  return stored
    .slice(0, end < 0 ? undefined : end)
    .map((path) => (path.startsWith(SUSPENDED) ? decodeURIComponent(path.slice(SUSPENDED.length, -2)) : path));
}
