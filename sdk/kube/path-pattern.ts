import { matchesGlob } from "./glob";
import { field, isFields, valueAt, type Location } from "./object";
import type { Path } from "./path";

/** `literal` text has a `*` that stands for itself, which is written `\u002a` in quotes. */
export type PatternStep =
  { field: string; literal?: true } | { index: number } | { key: [name: string, value: string, literal?: true][] };

/** A path as findings print it, in which `*` matches any text, field or item. */
export type PathPattern = readonly PatternStep[];

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PAIR = String.raw`(${QUOTED}|[^\s=,"[\]]+)=(${QUOTED}|[^,"[\]]+)`;
const FIELD = /[^\s."[\]]+/y;
const QUOTED_FIELD = new RegExp(String.raw`\[(${QUOTED})\]`, "y");
const INDEX = /\[(\d+|\*)\]/y;
const KEY = new RegExp(String.raw`\[${PAIR}(?:,${PAIR})*\]`, "y");

/** @throws an Error that says where the text stops being a path */
export function parsePathPattern(text: string): PathPattern {
  const steps: PatternStep[] = [];
  let position = 0;
  const take = (expression: RegExp, from: number): RegExpExecArray | null => {
    expression.lastIndex = from;
    const match = expression.exec(text);
    if (match) position = expression.lastIndex;
    return match;
  };
  const nextStep = (): PatternStep | undefined => {
    const name = position === 0 ? take(FIELD, 0) : text[position] === "." ? take(FIELD, position + 1) : null;
    if (name) return { field: name[0] };
    const quoted = take(QUOTED_FIELD, position)?.[1];
    if (quoted !== undefined) return { field: unquote(quoted), ...(isLiteral(quoted) && { literal: true }) };
    const index = take(INDEX, position)?.[1];
    if (index !== undefined) return index === "*" ? { field: "*" } : { index: Number(index) };
    const key = take(KEY, position)?.[0];
    if (key === undefined) return undefined;
    const pairs = [...key.slice(1, -1).matchAll(new RegExp(PAIR, "g"))];
    return {
      key: pairs.map(([, keyName = "", value = ""]) =>
        isLiteral(value) ? [unquote(keyName), unquote(value), true] : [unquote(keyName), unquote(value)],
      ),
    };
  };
  do {
    const step = nextStep();
    if (step === undefined) {
      throw new Error(
        `it cannot be read from character ${position + 1}. ` +
          'Write it as findings print it, such as spec.containers[name=app].image or metadata.labels["a.b/c"].',
      );
    }
    steps.push(step);
  } while (position < text.length);
  return steps;
}

function unquote(text: string): string {
  return text.startsWith('"') ? String(JSON.parse(text)) : text;
}

function isLiteral(text: string): boolean {
  return !text.includes("*") && unquote(text).includes("*");
}

/** A path that a finding prints, as a pattern with no wildcard. Findings put any text with a `*` in quotes. */
export function literalPattern(printed: string): string {
  return printed.replaceAll("*", "\\u002a");
}

function matches(wanted: string, literal: boolean | undefined, text: string): boolean {
  return literal ? wanted === text : matchesGlob(wanted, text);
}

/** The places in a value that a pattern of fields and positions names. */
export function placesIn(value: unknown, [wanted, ...rest]: PathPattern, at: Location = []): Location[] {
  if (wanted === undefined) return [at];
  return stepsFor(wanted, value)
    .filter((step) => covers([wanted], [typeof step === "string" ? step : { index: step, item: undefined }]))
    .flatMap((step) => placesIn(valueAt(value, [step]), rest, [...at, step]));
}

/** The keys or positions of a value that a step may name. Only a wildcard has to go through them all. */
function stepsFor(wanted: PatternStep, value: unknown): (string | number)[] {
  if ("index" in wanted) return Array.isArray(value) && wanted.index < value.length ? [wanted.index] : [];
  if ("field" in wanted && !wanted.field.includes("*"))
    return isFields(value) && Object.hasOwn(value, wanted.field) ? [wanted.field] : [];
  return Array.isArray(value) ? [...value.keys()] : Object.keys(isFields(value) ? value : {});
}

/**
 * Whether a path is at or below the place that a pattern names.
 * @param declaredAt the same place in the declaration, which is where a pattern's positions count
 */
export function covers(pattern: PathPattern, path: Path, declaredAt: Location = []): boolean {
  return pattern.every((wanted, depth) => {
    const step = path[depth];
    if (step === undefined) return false;
    if ("field" in wanted) {
      const { field: name, literal } = wanted;
      return typeof step === "string" ? matches(name, literal, step) : name === "*" && !literal;
    }
    if (typeof step === "string") return false;
    if ("index" in wanted) {
      // Findings print the live position of an item without a key, so a pasted path has that one.
      const isDeclaredByKey = step.key !== undefined && Number(declaredAt[depth]) >= 0;
      return wanted.index === declaredAt[depth] || (!isDeclaredByKey && wanted.index === step.index);
    }
    return wanted.key.every(([name, value, literal]) => {
      const actual = field(step.key, name) ?? field(step.item, name);
      return actual !== undefined && matches(value, literal, String(actual));
    });
  });
}
