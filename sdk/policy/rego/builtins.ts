import { ALWAYS, anyOf, both, dependingOn, not, NOTHING, union, type Condition } from "./conditions";
import {
  arrayOf,
  entriesOf,
  equal,
  hidden,
  isCollection,
  isScalar,
  keyed,
  lookUp,
  lookUpPath,
  orElse,
  presenceReads,
  readsOf,
  setOf,
  typeOf,
  under,
  unorderedArray,
  type Collection,
  type Outcome,
  type Value,
} from "./values";

// Any built-in function is taken to depend on all of its operands. Those here are known better: they pass a masked
// value on unread, or they choose which variables or containers a rule goes on to read.

/** Its `length` is the function's arity. Undefined means that nothing better is known for these operands. */
type Builtin = (...operands: Value[]) => Outcome[] | undefined;

const surely = (value: Value): Outcome[] => [{ value, when: ALWAYS }];

function truth(condition: Condition | undefined): Outcome[] {
  return orElse(under(condition, surely(true)), () => surely(false));
}

function isA(type: Collection["type"], value: Value): value is Collection {
  return isCollection(value) && value.type === type;
}

function membership(item: Value, container: Value): Condition | undefined {
  return anyOf(
    entriesOf(container).map(({ value, when }) => {
      const isEqual = equal(item, value);
      return isEqual && both(when, isEqual);
    }),
  );
}

/** Beyond printable ASCII, Go's and JavaScript's rules for letters and lines differ. */
const isPlainText = (value: Value): value is string => typeof value === "string" && /^[ -~]*$/.test(value);

function ofText(compute: (text: string) => Value): Builtin {
  return (text) => (isPlainText(text) ? surely(compute(text)) : undefined);
}

function ofTexts(compute: (a: string, b: string) => Value | undefined): Builtin {
  return (a, b) => {
    const result = isPlainText(a) && isPlainText(b) ? compute(a, b) : undefined;
    return result === undefined ? undefined : surely(result);
  };
}

function ofNumbers(compute: (a: number, b: number) => Value): Builtin {
  return (a, b) => (typeof a === "number" && typeof b === "number" ? surely(compute(a, b)) : undefined);
}

/** Patterns that mean the same to RE2 and to JavaScript. No group is repeated, so no match takes long. */
const PORTABLE_PATTERN = /^(?:(?:[\w .:/=-]|\\[.dw]|\[\^?-?(?:a-z|A-Z|0-9|\w)+-?\])[*+?]?|[(|^$]|\)\??)*$/;

function matches(pattern: string, text: string): boolean | undefined {
  const source = pattern.replace(/^\(\?i\)/, "");
  if (!PORTABLE_PATTERN.test(source)) return undefined;
  try {
    return new RegExp(source, source === pattern ? "" : "i").test(text);
  } catch {
    return undefined;
  }
}

/** The strings in a collection, or the one that is given, if all are known. */
function textsIn(value: Value): string[] | undefined {
  if (isPlainText(value)) return [value];
  if (!isCollection(value) || value.type === "object" || !value.isExact) return undefined;
  const items = value.entries.map((entry) => entry.value);
  return items.every(isPlainText) ? items : undefined;
}

function anyMatch(test: (text: string, part: string) => boolean): Builtin {
  return (a, b) => {
    const [texts, parts] = [textsIn(a), textsIn(b)];
    return texts && parts && surely(texts.some((text) => parts.some((part) => test(text, part))));
  };
}

/** Only a word with a star at either end, against a word with no delimiter. OPA's library has quirks beyond that. */
function globMatch(pattern: Value, delimiters: Value, text: Value): Outcome[] | undefined {
  const separators = delimiters === null ? [] : isA("array", delimiters) ? textsIn(delimiters) : undefined;
  if (!isPlainText(pattern) || !isPlainText(text) || !separators?.every((it) => /^\W$/.test(it))) return undefined;
  if (!/^\*?\w+\*?$/.test(pattern) || !/^\w+$/.test(text)) return undefined;
  return surely(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
}

/** A message exists whatever is printed in it. */
function printed(...operands: Value[]): Outcome[] {
  return [{ value: { ...hidden(...operands.map(readsOf)), isText: true }, when: dependingOn() }];
}

function count(value: Value): Outcome[] | undefined {
  if (!isCollection(value)) return undefined;
  const { entries, isExact, merging = NOTHING } = value;
  return surely(isExact || entries.length === 0 ? entries.length : hidden(presenceReads(entries), merging));
}

function objectGet(object: Value, key: Value, fallback: Value): Outcome[] | undefined {
  const isPath = isA("array", key) && key.isExact && key.entries.length > 0;
  if (!isA("object", object) || !(isPath || isScalar(key))) return undefined;
  const path = isPath ? key.entries.map(({ value }) => value) : [key];
  return orElse(lookUpPath(object, path), () => surely(fallback));
}

/** The entries of an object that are kept, by whether their keys are listed. */
function filterObject(keepsListed: boolean): Builtin {
  return (object, keys) => {
    const listed = isCollection(keys) ? textsIn(keys) : undefined;
    if (!isA("object", object) || !object.isExact || listed === undefined) return undefined;
    const kept = object.entries.filter(({ key }) => listed.some((it) => it === key) === keepsListed);
    return surely(keyed("object", kept));
  };
}

/** Objects are merged at any depth. Anything else gives way to the second. */
function merged(a: Value, b: Value): Value {
  if ([a, b].some((it) => (typeOf(it) ?? "object") !== "object")) return b;
  if (!isA("object", a) || !isA("object", b) || !a.isExact || !b.isExact) return hidden(readsOf(a), readsOf(b));
  return keyed("object", [
    ...a.entries.filter(({ key }) => lookUp(b, key).length === 0),
    ...b.entries.map((entry) => ({ ...entry, value: merged(lookUp(a, entry.key)[0]?.value ?? null, entry.value) })),
  ]);
}

function concatArrays(a: Value, b: Value): Outcome[] | undefined {
  if (!isA("array", a) || !isA("array", b)) return undefined;
  const entries = [...a.entries, ...b.entries];
  if (a.isExact && b.isExact) return surely(arrayOf(entries.map(({ value }) => value)));
  const order = union(entries.map(({ key }) => readsOf(key)));
  return surely(unorderedArray(entries, order, union([a.merging ?? NOTHING, b.merging ?? NOTHING])));
}

/** The members of one set that are kept, by whether the other has them. */
function filterSet(isKept: (isInOther: Condition | undefined) => Condition | undefined): Builtin {
  return (a, b) =>
    isA("set", a) && isA("set", b)
      ? surely(setOf(a.entries.flatMap((member) => under(isKept(membership(member.value, b)), [member]))))
      : undefined;
}

const typeChecks = ["string", "number", "boolean", "null", "array", "object", "set"].map((type): [string, Builtin] => [
  `is_${type}`,
  (value) => (typeOf(value) === undefined ? undefined : surely(typeOf(value) === type)),
]);

export const BUILTINS = new Map<string, Builtin>([
  ...typeChecks,
  ["equal", (a, b) => truth(equal(a, b))],
  ["neq", (a, b) => truth(not(equal(a, b)))],
  ["gt", ofNumbers((a, b) => a > b)],
  ["gte", ofNumbers((a, b) => a >= b)],
  ["lt", ofNumbers((a, b) => a < b)],
  ["lte", ofNumbers((a, b) => a <= b)],
  ["lower", ofText((text) => text.toLowerCase())],
  ["upper", ofText((text) => text.toUpperCase())],
  ["startswith", ofTexts((text, start) => text.startsWith(start))],
  ["endswith", ofTexts((text, end) => text.endsWith(end))],
  ["contains", ofTexts((text, part) => text.includes(part))],
  ["split", ofTexts((text, separator) => arrayOf(text.split(separator)))],
  ["indexof", ofTexts((text, part) => (part === "" ? undefined : text.indexOf(part)))],
  ["trim_space", ofText((text) => text.trim())],
  ["trim_prefix", ofTexts((text, start) => (text.startsWith(start) ? text.slice(start.length) : text))],
  ["trim_suffix", ofTexts((text, end) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text))],
  ["strings.any_prefix_match", anyMatch((text, start) => text.startsWith(start))],
  ["strings.any_suffix_match", anyMatch((text, end) => text.endsWith(end))],
  ["glob.match", globMatch],
  ["regex.match", ofTexts(matches)],
  ["re_match", ofTexts(matches)],
  ["sprintf", (format, values) => (isScalar(format) && isA("array", values) ? printed(values) : undefined)],
  ["json.marshal", (value) => printed(value)],
  ["internal.template_string", (parts) => printed(parts)],
  ["internal.print", (parts) => printed(parts)],
  ["internal.member_2", (item, container) => truth(membership(item, container))],
  ["count", count],
  ["object.get", objectGet],
  [
    "object.keys",
    (object) =>
      isA("object", object) ? surely(setOf(object.entries.map(({ key, when }) => ({ value: key, when })))) : undefined,
  ],
  ["object.filter", filterObject(true)],
  ["object.remove", filterObject(false)],
  ["object.union", (a, b) => (isA("object", a) && isA("object", b) ? surely(merged(a, b)) : undefined)],
  ["array.concat", concatArrays],
  ["or", (a, b) => (isA("set", a) && isA("set", b) ? surely(setOf([...a.entries, ...b.entries])) : undefined)],
  ["and", filterSet((isInOther) => isInOther)],
  ["minus", filterSet(not)],
]);

export function callBuiltin(name: string, operands: Value[]): Outcome[] {
  const known = BUILTINS.get(name)?.(...operands);
  if (known) return known;
  const result = hidden(...operands.map(readsOf));
  return [{ value: result, when: dependingOn(result.reads) }];
}
