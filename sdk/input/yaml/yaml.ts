import type { Location } from "../../kube/object";
import { InputError } from "../../validation/problems";
import { fileError, readTextFile } from "../text";
import { Expander, ExpansionError } from "./expand";
import { splitJsonStream } from "./json-stream";
import { lineAt, type LineNode } from "./lines";
import { readJson, readSimple, splitDocuments } from "./simple";

/** One document of a YAML or JSON file. */
export interface YamlDocument {
  /** Plain JSON data. Aliases are copies, so no two places share a value. */
  value: unknown;
  /** The line of a place in the document, counted from 1. */
  lineOf(location?: Location): number;
}

export interface YamlOptions {
  /**
   * Refuse a key that is given twice in one mapping.
   * @default the last one wins, as for kubectl; Helm charts often repeat a label
   */
  uniqueKeys?: boolean;
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- Simple files do without js-yaml, which is slow to load.
const full = () => require("./full") as typeof import("./full");

/**
 * Reads YAML or JSON as kubectl does, leaving out empty documents. js-yaml 4 does the parsing: like kubectl, and unlike
 * stricter parsers, it accepts a closing bracket or a quoted line that is not indented.
 * @param file names the text in errors
 * @throws InputError with the file, line and cause, and none of the file's text, which may be secret
 */
export function parseYaml(text: string, file: string, options: YamlOptions = {}): YamlDocument[] {
  // Files joined with `cat` keep the byte order mark of each.
  const unmarked = text.includes("\uFEFF") ? text.replace(/^\uFEFF/gm, "") : text;
  return parseEachDocument(unmarked, file, options) ?? parseWhole(unmarked, file, options);
}

/** With js-yaml alone. It defines what a text means, and words every error. */
export function parseWhole(text: string, file: string, options: YamlOptions = {}): YamlDocument[] {
  const roots = splitJsonStream(text).flatMap((segment) => full().parseSegment(segment, file, options));
  return expanded(roots, new Expander(text.length), file);
}

/** A quicker way to the same documents, for a text that has a simple one and no fault. */
function parseEachDocument(text: string, file: string, options: YamlOptions): YamlDocument[] | undefined {
  const isJson = /^\s*\{/.test(text);
  // JSON.parse cannot tell that a key was given twice.
  if (isJson && options.uniqueKeys) return undefined;
  const segments = isJson ? splitJsonStream(text) : (splitDocuments(text) ?? []);
  const simple = segments.map(isJson ? readJson : readSimple);
  if (!simple.some(Boolean)) return undefined;
  const expander = new Expander(text.length);
  const documents: YamlDocument[] = [];
  try {
    for (const [index, segment] of segments.entries()) {
      const parse = (): LineNode[] => full().parseSegment(segment, file, options);
      const read = simple[index];
      const roots = read ? [] : parse();
      // A document that is one block of text can run on past a line of dashes.
      if (roots.some(({ value }) => value !== null && typeof value !== "object")) return undefined;
      documents.push(...(read ? [withLinesOnDemand(read, parse)] : expanded(roots, expander, file)));
    }
    return documents;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A line inside a document is rarely wanted but for an error. */
function withLinesOnDemand({ value, line }: { value: unknown; line: number }, parse: () => LineNode[]): YamlDocument {
  let root: LineNode | undefined;
  const lineOf = (location: Location = []): number =>
    location.length > 0 && (root ??= parse()[0]) ? lineAt(root, location) : line;
  return { value, lineOf };
}

function expanded(roots: LineNode[], expander: Expander, file: string): YamlDocument[] {
  return roots
    .filter((root) => root.value != null)
    .map((root) => {
      try {
        return { value: expander.expand(root.value), lineOf: (location = []) => lineAt(root, location) };
      } catch (error) {
        throw error instanceof ExpansionError ? fileError(file, lineAt(root, error.location), error.message) : error;
      }
    });
}

/** As `parseYaml`, from a file in UTF-8 or UTF-16. */
export function readYamlFile(file: string, options: YamlOptions = {}): YamlDocument[] {
  return parseYaml(readTextFile(file), file, options);
}

/** YAML that kubectl and `parseYaml` read back as the same value. */
export function formatYaml(value: unknown): string {
  return full().write(value);
}
