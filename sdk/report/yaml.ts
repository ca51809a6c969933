import { isFields } from "../kube/object";
import { isVisible, quote } from "./escape";

/** A field's value or a list's item, with a comment to print above it. */
export class Commented {
  constructor(
    readonly comment: string,
    readonly value: unknown,
  ) {}
}

const PLAIN = /^[A-Za-z/][\w./@-]*(:[\w./@-]+)*$/;
/** What kubectl would read as a boolean or as null. */
const RESERVED = /^(y|n|yes|no|on|off|true|false|null)$/i;

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** A value as lines of YAML that are safe to print, and that kubectl reads back as the same value. */
export function yamlLines(value: unknown): string[] {
  if (!hasEntries(value)) return scalarLines(value);
  const entries = Array.isArray(value)
    ? value.map((item: unknown) => ["-", item] as const)
    : Object.entries(value).map(([key, item]) => [`${word(key)}:`, item] as const);
  return entries.flatMap(([lead, entry]) =>
    entry instanceof Commented ? [`# ${entry.comment}`, ...entryLines(lead, entry.value)] : entryLines(lead, entry),
  );
}

function hasEntries(value: unknown): value is object {
  return (isFields(value) || Array.isArray(value)) && Object.keys(value).length > 0;
}

function entryLines(lead: string, value: unknown): string[] {
  const lines = yamlLines(value);
  if (lead !== "-" && hasEntries(value)) return [lead].concat(indented(lines));
  return [`${lead} ${lines[0]}`].concat(indented(lines.slice(1)));
}

function scalarLines(value: unknown): string[] {
  if (typeof value !== "string") return [JSON.stringify(value)];
  if (!value.includes("\n")) return [word(value)];
  const lines = value.replace(/\n$/, "").split("\n");
  if (fitsInBlock(lines)) return [value.endsWith("\n") ? "|" : "|-"].concat(lines);
  // In quotes, a backslash joins two lines and the second loses its indentation. A CI runner obeys a leading `::`.
  const pieces = value.split(/(?<=\n)/).map((line) => quoted(line).slice(1, -1).replace(/^ /, "\\ "));
  return `"${pieces.join("\\\n").replace(/^:/gm, "\\x3a")}"`.split("\n");
}

/** A block has no escapes, and does not show space at its edges. */
function fitsInBlock(lines: string[]): boolean {
  const isPlain = (line: string): boolean => isVisible(line) && !/^ *::/.test(line);
  return /^\S/.test(lines[0] ?? "") && lines.at(-1) !== "" && lines.every(isPlain);
}

function word(text: string): string {
  return PLAIN.test(text) && !RESERVED.test(text) ? text : quoted(text);
}

/** YAML has JSON's escapes, but for surrogate pairs. */
function quoted(text: string): string {
  return quote(text).replace(/\\\\|\\ud[89ab]..\\ud[c-f]../g, (escape) => {
    const code = (JSON.parse(`"${escape}"`) as string).codePointAt(0) ?? 0;
    return code > 0xffff ? `\\U${code.toString(16).padStart(8, "0")}` : escape;
  });
}
