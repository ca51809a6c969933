import { isFields, valueAt, type Fields, type KubeObject, type Location } from "../kube/object";

// Helm charts and YAML components take secret inputs and give their children plain values, so the secrets have to be
// found again by their text.

/** A shorter secret counts only as a whole value, or it would hide much that merely contains it. */
const SHORTEST_PART = 6;

/** What was secret among a component's inputs. */
export interface GivenSecrets {
  texts: string[];
  /** The manifests themselves were given as secret text. */
  everything: boolean;
}

function leavesOf(value: unknown, at: Location = []): [Location, string][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...at, index]));
  if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...at, key]));
  return typeof value === "string" || typeof value === "number" ? [[at, String(value)]] : [];
}

/** As templates commonly write a value: as it is, quoted, in base64, or indented line by line. */
function spellingsOf(secret: string): string[] {
  const lines = secret.split("\n").map((line) => line.trim());
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    Buffer.from(secret).toString("base64"),
    ...lines.filter((line) => line.length >= SHORTEST_PART),
  ];
}

export function givenSecrets(inputs: Fields, secrets: readonly Location[], outer?: GivenSecrets): GivenSecrets {
  const values = secrets.flatMap((location) => leavesOf(valueAt(inputs, location))).map(([, text]) => text);
  return {
    texts: [...new Set([...(outer?.texts ?? []), ...values.filter(Boolean).flatMap(spellingsOf)])],
    everything: (outer?.everything ?? false) || secrets.some(([property]) => property === "yaml"),
  };
}

/** The places in a component's child that hold what the component was given in secret. */
export function renderedSecrets(object: KubeObject, { texts, everything }: GivenSecrets): Location[] {
  const content = Object.entries(object).filter(([key]) => key !== "apiVersion" && key !== "kind");
  if (everything) {
    // The name and the namespace are in the child's URN, for all to see.
    const metadata = Object.keys(object.metadata).filter((key) => key !== "name" && key !== "namespace");
    return content.flatMap(([key]) => (key === "metadata" ? metadata.map((inner) => [key, inner]) : [[key]]));
  }
  const holdsSecret = (text: string) =>
    texts.some((secret) => (secret.length < SHORTEST_PART ? text === secret : text.includes(secret)));
  return leavesOf(Object.fromEntries(content)).flatMap(([at, text]) => (holdsSecret(text) ? [at] : []));
}
