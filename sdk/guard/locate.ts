import { GUARD_ANNOTATIONS } from "../drift/stored/annotations";
import { field, type KubeObject } from "../kube/object";
import { AUTONAMED } from "../kube/pulumi-provider";
import type { GuardAnnotations } from "./plan/annotations";
import type { GuardedResource } from "./resource";

export type Located =
  | { is: "found"; name: string }
  | { is: "ambiguous"; names: string[] }
  /** `surely` is false when some object might be this resource's under an earlier URN. */
  | { is: "absent"; surely: boolean };

/** Finds an auto-named object among those of its kind and namespace. A transform is not told the name. */
export function locate(resource: GuardedResource, own: GuardAnnotations, objects: readonly KubeObject[]): Located {
  const annotationOf = (object: KubeObject, key: string): unknown => field(object.metadata.annotations, key);
  const nameOf = (object: KubeObject): string => object.metadata.name ?? "";
  const { generateName } = resource.object.metadata;
  const candidates = objects.filter(
    (object) =>
      !object.metadata.deletionTimestamp &&
      (generateName ? object.metadata.generateName === generateName : annotationOf(object, AUTONAMED) === "true"),
  );
  const choose = (matches: KubeObject[]): Located | undefined => {
    const [first, ...others] = matches.map(nameOf);
    if (first === undefined) return undefined;
    return others.length === 0 ? { is: "found", name: first } : { is: "ambiguous", names: [first, ...others] };
  };
  const usualSuffix = /-[0-9a-z]{8}$/;
  const hasPrefix = (object: KubeObject): boolean =>
    generateName !== undefined ||
    (usualSuffix.test(nameOf(object)) && nameOf(object).replace(usualSuffix, "") === resource.name);
  const unmarked = candidates.filter((object) => annotationOf(object, GUARD_ANNOTATIONS.resource) === undefined);
  // A stack can choose its own pattern of auto-names, and a renamed resource keeps its object's old name.
  const renamed = (resource.opts.aliases ?? []).some(
    (alias) => field(alias, "type") === undefined || field(alias, "type") === "" || Boolean(field(alias, "name")),
  );
  const possible = unmarked.filter(
    (object) => renamed || (nameOf(object).includes(resource.name) && !/-[0-9a-f]{8}$/.test(nameOf(object))),
  );

  const found =
    choose(candidates.filter((object) => annotationOf(object, GUARD_ANNOTATIONS.resource) === own.identity)) ??
    choose(unmarked.filter(hasPrefix));
  if (found) return found;
  if (possible.length > 0) return { is: "ambiguous", names: possible.map(nameOf) };
  const { fingerprint } = own;
  return {
    is: "absent",
    surely:
      !renamed &&
      !candidates.some(
        (object) => hasPrefix(object) || annotationOf(object, GUARD_ANNOTATIONS.declared) === fingerprint,
      ),
  };
}
