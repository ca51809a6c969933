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

/** The places in a component's child that contain one of the component's secrets. */
export function renderedSecrets(object: KubeObject, { texts, everything }: ComponentSecrets): Location[] {
  const content = Object.entries(object).filter(([key]) => key !== "apiVersion" && key !== "kind");
  if (everything) {
    // The name and the namespace are in the child's URN, for all to see.
    const metadata = Object.keys(object.metadata).filter((key) => key !== "name" && key !== "namespace");
    return content.flatMap(([key]) => (key === "metadata" ? metadata.map((inner) => [key, inner]) : [[key]]));
  }
  return leavesOf(Object.fromEntries(content)).flatMap(([at, text]) => (texts.occursIn(text) ? [at] : []));
}
