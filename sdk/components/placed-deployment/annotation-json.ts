import { isFields } from "../../kube/object";
import type { Check } from "../../validation/checks";
import type { Problems } from "../../validation/problems";

/** The JSON inside an annotation. Other text is a problem, and gives undefined. */
export function readJson(problems: Problems, path: string, text: string, example: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (value !== null) return value;
  } catch {
    // Reported below, with the text itself rather than the parser's position.
  }
  problems.invalid(path, text, `Give JSON such as ${example}.`);
  return undefined;
}

/** Reads fields as Go's decoder does, for which these formats were written: in any case, with null meaning absent. */
export function withFieldNames(problems: Problems, path: string, value: unknown, names: readonly string[]): unknown {
  if (!isFields(value)) return value;
  const found = new Map<string, unknown>();
  for (const [key, entry] of Object.entries(value)) {
    const name = names.find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
    if (found.has(name)) problems.add(path, `gives "${name}" twice. Keep one spelling.`);
    if (entry !== null) found.set(name, entry);
  }
  return Object.fromEntries(found);
}

/** Runs a check and gives the value the type that the check demands. That is true only once `problems` has not thrown. */
export function checked<T>(problems: Problems, path: string, value: unknown, check: Check): T {
  check(problems, path, value);
  return value as T;
}
