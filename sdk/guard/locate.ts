import { AUTONAMED, MARKS } from "../drift/stored/annotations";
import { field, type KubeObject } from "../kube/object";
import type { Marking } from "./plan/annotations";
import type { Subject } from "./resource";

export type Located =
  | { is: "found"; name: string }
  | { is: "ambiguous"; names: string[] }
  /** `surely` is false when some object might be this resource's under an earlier URN. */
  | { is: "absent"; surely: boolean };

/** Finds an auto-named object among those of its kind and namespace. A transform is not told the name. */
export function locate(subject: Subject, marking: Marking, objects: readonly KubeObject[]): Located {
  const mark = (object: KubeObject, key: string): unknown => field(object.metadata.annotations, key);
  const nameOf = (object: KubeObject): string => object.metadata.name ?? "";
  const { generateName } = subject.object.metadata;
  const candidates = objects.filter(
    (object) =>
      !object.metadata.deletionTimestamp &&
      (generateName ? object.metadata.generateName === generateName : mark(object, AUTONAMED) === "true"),
  );
  const choose = (matches: KubeObject[]): Located | undefined => {
    const [first, ...others] = matches.map(nameOf);
    if (first === undefined) return undefined;
    return others.length === 0 ? { is: "found", name: first } : { is: "ambiguous", names: [first, ...others] };
  };
  const usualSuffix = /-[0-9a-z]{8}$/;
  const hasPrefix = (object: KubeObject): boolean =>
    generateName !== undefined ||
    (usualSuffix.test(nameOf(object)) && nameOf(object).replace(usualSuffix, "") === subject.name);
  const unmarked = candidates.filter((object) => mark(object, MARKS.resource) === undefined);
  // A stack can choose its own pattern of auto-names, and a renamed resource keeps its object's old name.
  const renamed = (subject.opts.aliases ?? []).some(
    (alias) => field(alias, "type") === undefined || field(alias, "type") === "" || Boolean(field(alias, "name")),
  );
  const possible = unmarked.filter(
    (object) => renamed || (nameOf(object).includes(subject.name) && !/-[0-9a-f]{8}$/.test(nameOf(object))),
  );

  const found =
    choose(candidates.filter((object) => mark(object, MARKS.resource) === marking.identity)) ??
    choose(unmarked.filter(hasPrefix));
  if (found) return found;
  if (possible.length > 0) return { is: "ambiguous", names: possible.map(nameOf) };
  const { fingerprint } = marking;
  return {
    is: "absent",
    surely: !renamed && !candidates.some((object) => hasPrefix(object) || mark(object, MARKS.declared) === fingerprint),
  };
}
