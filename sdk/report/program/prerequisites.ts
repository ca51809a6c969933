import { isCrd } from "../../kube/kinds";
import { groupKind, textAt, type KubeObject } from "../../kube/object";

/**
 * For each object, those among them without which it cannot be created: its Namespace and its CRD. An import needs no
 * order, but a new cluster does.
 */
export function prerequisitesAmong(objects: readonly KubeObject[]): Map<KubeObject, KubeObject[]> {
  const namespaces = new Map(objects.filter(isNamespace).map((it) => [it.metadata.name, it]));
  const crds = new Map(
    objects.filter(isCrd).map((it) => [`${textAt(it.spec, "names", "kind")}.${textAt(it.spec, "group")}`, it]),
  );
  return new Map(
    objects.map((object) => {
      const needed = [namespaces.get(object.metadata.namespace), crds.get(groupKind(object))];
      return [object, needed.filter((it) => it !== undefined)];
    }),
  );
}

export function isNamespace(object: KubeObject): boolean {
  return groupKind(object) === "Namespace";
}
