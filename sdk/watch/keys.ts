import type { Provenance } from "../check/target";
import { keyOfRef, type KubeObject, type ObjectRef } from "../kube/object";

/**
 * What a watcher knows a declared object by, from one reading of the sources to the next. Its source, its URN and its
 * API version can change, and it is still the same object.
 * @param taken the keys so far, since a resource and its patches have one name
 */
export function uniqueKeyOf(ref: ObjectRef, { server }: Provenance, taken: { has(key: string): boolean }): string {
  const key = `${server}\0${keyOfRef(ref)}`;
  let unique = key;
  for (let count = 2; taken.has(unique); count++) unique = `${key}\0${count}`;
  return unique;
}

/** `shop/web`, or `/web`: what tells an object from the others of its kind. */
export function namespacedName({ metadata: { namespace = "", name } }: KubeObject): string {
  return `${namespace}/${name}`;
}

/** Some aggregated APIs give their objects no UID. */
export function uidOf(object: KubeObject): string {
  return object.metadata.uid ?? namespacedName(object);
}
