import { isFields, parseJson, type Fields } from "../../kube/object";
import { MAPPING_AS_KEY } from "./expand";
import type { Segment } from "./json-stream";
import { plainScalar } from "./scalars";

// Most manifests use a small part of YAML: block mappings and lists, scalars of one line, and `|`. This reads that
// part several times as fast as js-yaml, and gives up at anything else. A property test holds the two equal.

const ODD_CHARACTER = /[^\n -~\u00A1-\uD7FF\uE000-\uFFFD]|[^\S \n]/;
/** With these, a line of three dashes is not all that there is to know of where documents end. */
const ODD_BOUNDARY = /\r|^(%|\.\.\.|---.)/m;
const ODD_JSON = /"items"|" *\n[ \n]*:/;
const KEY = /^(?:(\w[\w./-]*)|"([^"\\]*)"|'([^']*)'):(?: +|$)/;
const DASH = /^- +/;
const QUOTED = /^(?:"([^"\\]*)"|'([^']*)')(?: +#.*| *)$/;
const PLAIN_START = /^(?:[\w/.$~+(^\u00A1-\uFFFD]|-[^ ])/;
const NOT_SPACE = /[^ ]/;
const DEEPEST = 50;
const NOT_SIMPLE = new Error("This needs the full parser.");

/** Each document's text, or undefined if only the full parser can tell where they end. */
export function splitDocuments(text: string): Segment[] | undefined {
  if (ODD_BOUNDARY.test(text)) return undefined;
  let next = 1;
  return text.split(/(?<=\n)(?=---(?:\n|$))/).map((part) => {
    const line = next;
    for (let at = part.indexOf("\n"); at !== -1; at = part.indexOf("\n", at + 1)) next++;
    return { text: part, line };
  });
}

/** A document that is a simple mapping, with the line of its first key. Undefined for any other. */
export function readSimple({ text, line }: Segment): { value: Fields; line: number } | undefined {
  if (ODD_CHARACTER.test(text)) return undefined;
  try {
    const { value, start } = new SimpleReader(text.split("\n")).document();
    return { value, line: line + start };
  } catch (error) {
    if (error === NOT_SIMPLE) return undefined;
    throw error;
  }
}

/** As `readSimple`, for a JSON object. One with `items` is left out, since the line of each will be wanted. */
export function readJson({ text, line }: Segment): { value: Fields; line: number } | undefined {
  const start = /^[ \n]*\{[ \n]*"/.exec(text)?.[0];
  if (start === undefined || ODD_CHARACTER.test(text) || ODD_JSON.test(text)) return undefined;
  const value = parseJson(text);
  return isFields(value) && isOrdinary(value, 0) ? { value, line: line + start.split("\n").length - 1 } : undefined;
}

function isOrdinary(value: unknown, depth: number): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || value === null) return true;
  if (depth > DEEPEST || MAPPING_AS_KEY in value) return false;
  return Object.values(value).every((inner) => isOrdinary(inner, depth + 1));
}

class SimpleReader {
  /** The line that is being read, the column that has been reached, and what follows it. At the end the column is -1. */
  private row = -1;
  private column = 0;
  private rest = "";

  constructor(private readonly lines: string[]) {}

  document(): { value: Fields; start: number } {
    if (this.lines[0] === "---") this.row++;
    this.nextLine();
    if (this.column !== 0) throw NOT_SIMPLE;
    const start = this.row;
    const value = this.mapping(0);
    if (this.row < this.lines.length) throw NOT_SIMPLE;
    return { value, start };
  }

  /** Passes blank lines and comments. */
  private nextLine(): void {
    while (++this.row < this.lines.length) {
      const line = this.lines[this.row] ?? "";
      this.column = line.search(NOT_SPACE);
      this.rest = line.slice(this.column);
      if (this.column !== -1 && !this.rest.startsWith("#")) return;
    }
    this.column = -1;
  }

  private mapping(depth: number): Fields {
    if (depth > DEEPEST) throw NOT_SIMPLE;
    const { column } = this;
    const fields: Fields = {};
    while (this.column === column) {
      const match = KEY.exec(this.rest);
      if (!match) throw NOT_SIMPLE;
      const key = match[1] ?? match[2] ?? match[3] ?? "";
      const isText = match[1] === undefined || plainScalar(key) === key;
      if (!isText || key === "__proto__" || key === MAPPING_AS_KEY || Object.hasOwn(fields, key)) throw NOT_SIMPLE;
      const after = this.rest.slice(match[0].length);
      fields[key] = after === "" || after.startsWith("#") ? this.below(column, depth + 1) : this.scalar(after, column);
    }
    if (this.column > column) throw NOT_SIMPLE;
    return fields;
  }

  /** The value of a key that ends its line. */
  private below(column: number, depth: number): unknown {
    this.nextLine();
    if (this.column >= column && this.rest.startsWith("- ")) return this.list(depth);
    return this.column > column ? this.mapping(depth) : null;
  }

  private list(depth: number): unknown[] {
    const { column } = this;
    const items: unknown[] = [];
    for (let dash; this.column === column && (dash = DASH.exec(this.rest));) {
      this.column += dash[0].length;
      this.rest = this.rest.slice(dash[0].length);
      items.push(KEY.test(this.rest) ? this.mapping(depth + 1) : this.scalar(this.rest, column));
    }
    if (this.column > column) throw NOT_SIMPLE;
    return items;
  }

  private scalar(text: string, parentColumn: number): unknown {
    const value = text === "|" || text === "|-" ? this.literal(parentColumn, text === "|") : inlineValue(text);
    this.nextLine();
    return value;
  }

  private literal(parentColumn: number, endsWithBreak: boolean): string {
    const indent = this.lines[this.row + 1]?.search(NOT_SPACE) ?? -1;
    if (indent <= parentColumn) throw NOT_SIMPLE;
    const content: string[] = [];
    for (let line; (line = this.lines[this.row + 1]) !== undefined; this.row++) {
      const column = line.search(NOT_SPACE);
      if (column !== -1 && column < indent) break;
      content.push(line.slice(indent));
    }
    while (content.at(-1) === "") content.pop();
    return content.join("\n") + (endsWithBreak ? "\n" : "");
  }
}

function inlineValue(text: string): unknown {
  if (PLAIN_START.test(text)) {
    const comment = text.indexOf(" #");
    const plain = (comment === -1 ? text : text.slice(0, comment)).trimEnd();
    const value = plainScalar(plain);
    const isKey = plain.includes(": ") || plain.endsWith(":");
    if (isKey || (typeof value === "number" && !Number.isFinite(value))) throw NOT_SIMPLE;
    return value;
  }
  if (text === "{}") return {};
  if (text === "[]") return [];
  const quoted = QUOTED.exec(text);
  if (!quoted) throw NOT_SIMPLE;
  return quoted[1] ?? quoted[2];
}
