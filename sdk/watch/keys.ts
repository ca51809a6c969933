import type { Provenance } from "../check/target";
import { groupKind, type ObjectRef } from "../kube/object";

/**
 * What a watcher knows a declared object by, from one reading of the sources to the next. Its source, its URN and its
 * API version can change, and it is still the same object.
 * @param taken the keys so far, since a resource and its patches have one name
 */
export function keyOf(ref: ObjectRef, { server }: Provenance, taken: { has(key: string): boolean }): string {
  const key = [server, groupKind(ref), ref.namespace, ref.name].join("\0");
  let unique = key;
  for (let count = 2; taken.has(unique); count++) unique = `${key}\0${count}`;
  return unique;
}
