import { leavesOf, valueAt, type Fields, type KubeObject, type Location } from "../kube/object";
import { SecretSet } from "./secret-set";

// Helm charts and YAML components take secret inputs and give their children plain values, so the secrets have to be
// found again by their text.

/** What was secret among a component's inputs. */
export interface ComponentSecrets {
  values: unknown[];
  texts: SecretSet;
  /** The manifests themselves were passed as secret text. */
  everything: boolean;
}

/**
 * Fields that name an object, its image or its place, which a policy must see. A short secret or a part of one, such as
 * the password `postgres`, is in them by chance.
 */
const NAMING_FIELD =
  /^(name|namespace|\w+Name|labels|selector|image|nodeSelector|affinity|tolerations|topologySpreadConstraints)$/;
const USERS_TEXT = ["data", "stringData", "annotations"];

function isNaming(at: Location): boolean {
  const steps = at.map(String);
  return steps.some((step) => NAMING_FIELD.test(step)) && !steps.some((step) => USERS_TEXT.includes(step));
}

/** @param outer those of the component's parent */
export function componentSecrets(
  inputs: Fields,
  secrets: readonly Location[],
  outer?: ComponentSecrets,
): ComponentSecrets {
  const values = [...(outer?.values ?? []), ...secrets.map((location) => valueAt(inputs, location))];
  const everything = (outer?.everything ?? false) || secrets.some(([property]) => property === "yaml");
  return { values, texts: SecretSet.ofValues(values), everything };
}

/** The values in a component's child that contain one of the component's secrets. Names are not searched. */
export function renderedSecrets(object: KubeObject, { texts, everything }: ComponentSecrets): Location[] {
  const content = Object.entries(object).filter(([key]) => key !== "apiVersion" && key !== "kind");
  if (everything) {
    // The name and the namespace are in the child's URN, for all to see.
    const metadata = Object.keys(object.metadata).filter((key) => key !== "name" && key !== "namespace");
    return content.flatMap(([key]) => (key === "metadata" ? metadata.map((inner) => [key, inner]) : [[key]]));
  }
  return leavesOf(Object.fromEntries(content)).flatMap(([at, text]) =>
    !isNaming(at) && texts.occursIn(text) ? [at] : [],
  );
}
