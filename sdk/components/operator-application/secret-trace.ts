import { withValuesAt } from "../../kube/draft";
import { isCrd } from "../../kube/kinds";
import { outermost } from "../../kube/locations";
import type { KubeObject, Location } from "../../kube/object";
import { renderedSecrets } from "../../secrets/rendered";
import { SecretSet } from "../../secrets/secret-set";
import { allLeavesOf, counterparts, isLeaf } from "./differences";
import { searchFor, type Disguise } from "./disguises";

/** The chart with its secret values changed in one way. */
export interface Disguised {
  disguise: Disguise;
  /** The values that were changed, as they were before. */
  secrets: unknown[];
  /** None if the chart refuses the change. */
  objects: KubeObject[];
}

/** Maps whose keys are the user's own text. */
const FREE_KEYS = ["data", "stringData", "binaryData", "labels", "annotations"];

function foundByText(object: KubeObject, texts: SecretSet): Location[] {
  if (isCrd(object)) return [];
  const leaves = allLeavesOf(object);
  const booleans = leaves.flatMap(([at, leaf]) => (typeof leaf === "boolean" ? [[at, String(leaf)] as const] : []));
  const inKeys = leaves.filter(([at]) => FREE_KEYS.includes(String(at.at(-2))) && texts.occursIn(String(at.at(-1))));
  return [
    ...renderedSecrets(withValuesAt(object, booleans), { values: [], texts, everything: false }),
    ...inKeys.map(([at]) => at.slice(0, -1)),
  ];
}

/** Where a chart's secret values have landed in its objects. */
export class SecretTrace {
  private readonly renderings;

  /** @param given the secret values as the user marked them */
  constructor(objects: KubeObject[], disguised: Disguised[], given: unknown[]) {
    // Values that are secret as a whole have names among them, which are meant to be seen.
    const single = given.filter(isLeaf);
    this.renderings = disguised.map(({ disguise, secrets, objects: others }) => ({
      disguise,
      counterparts: counterparts(objects, others),
      inContent: searchFor(disguise, secrets),
      inChangedName: searchFor(disguise, single),
      // With nothing to compare, a letter or two are in most names by chance.
      inAnyName: new SecretSet(disguise.textsOf(single)),
    }));
  }

  /** The secret places, of which none is inside another. */
  placesIn(object: KubeObject): Location[] {
    const places = this.renderings.flatMap(({ disguise, counterparts, inContent }) => {
      const other = counterparts.get(object);
      return other ? disguise.compare(object, other) : foundByText(object, inContent);
    });
    return outermost(places);
  }

  /** @param name the object's name or namespace */
  isInName(object: KubeObject, name: string): boolean {
    return this.renderings.some(({ counterparts, inChangedName, inAnyName }) => {
      const other = counterparts.get(object)?.metadata;
      if (!other) return inAnyName.occursIn(name);
      return name !== other.name && name !== other.namespace && inChangedName.occursIn(name);
    });
  }
}
