import { plainScalar } from "../input/yaml/scalars";
import { parseYaml } from "../input/yaml/yaml";
import { field, isFields, valueAt, type Location } from "../kube/object";
import { InputError } from "../validation/problems";

/** Every scalar of a kubeconfig is text, except in and under these fields. */
const NOT_TEXT = new Set([
  "insecure-skip-tls-verify",
  "disable-compression",
  "provideClusterInfo",
  "preferences",
  "extensions",
]);

const UNQUOTED_WORD = /(?<=[\s[,:])[-+.\w]+(?=[\s,\]}]|$)/g;

/**
 * YAML reads `name: y` as true and `namespace: 010` as 8. Where a kubeconfig needs text, this puts back what was written.
 * @param document what `text` parses to
 */
export function restoreText(document: unknown, text: string): unknown {
  let prefixed: unknown;
  const restore = (value: unknown, location: Location): unknown => {
    if (typeof value === "boolean" || typeof value === "number") {
      const spelling = valueAt((prefixed ??= parseWithPrefixes(text)), location);
      return typeof spelling === "string" ? spelling.slice(1) : String(value);
    }
    if (Array.isArray(value)) return value.map((item, index) => restore(item, [...location, index]));
    if (!isFields(value)) return value;
    const restoreField = (key: string) =>
      NOT_TEXT.has(key) ? field(value, key) : restore(field(value, key), [...location, key]);
    return Object.fromEntries(Object.keys(value).map((key) => [key, restoreField(key)]));
  };
  return restore(document, []);
}

/** The parser keeps no spellings. But with a letter in front, `y` and `010` are text: `xy` and `x010`. */
function parseWithPrefixes(text: string): unknown {
  const prefixed = text.replace(UNQUOTED_WORD, (word) => (typeof plainScalar(word) === "string" ? word : `x${word}`));
  try {
    return parseYaml(prefixed, "kubeconfig")[0]?.value;
  } catch (error) {
    // A tagged value, such as `!!int 1`, cannot take a prefix.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
