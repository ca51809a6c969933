import { dump, loadAll, YAMLException, type LoadOptions } from "js-yaml";
import type { Location } from "../../kube/object";
import { INPUT_LIMITS } from "../size-limits";
import { fileError, readTextFile } from "../text";
import { Expander, ExpansionError } from "./expand";
import { splitJsonStream, type Segment } from "./json-stream";
import { lineAt, LineRecorder, RootRecorder, type LineNode } from "./lines";
import { KUBECTL_SCHEMA, WRITING_SCHEMA } from "./schema";

/** One document of a YAML or JSON file. */
export interface YamlDocument {
  /** Plain JSON data. Aliases are copies, so no two places share a value. */
  value: unknown;
  /** The line of a place in the document, counted from 1. */
  lineOf(location?: Location): number;
}

interface YamlOptions {
  /**
   * Refuse a key that is given twice in one mapping.
   * @default the last one wins, as for kubectl; Helm charts often repeat a label
   */
  uniqueKeys?: boolean;
}

/** What comes along with pasted text. The parser stumbles a line or two later, and blames something else. */
const STRAY_TEXT: [RegExp, string][] = [
  [/^```/, "a Markdown code fence is not YAML or JSON. Remove it."],
  [/^\s*\/[/*]/, "YAML and JSON have no // or /* comments. Remove it."],
  [/^ *\u00A0|^[^"'#]*:\u00A0/, "a no-break space stands where YAML needs an ordinary one."],
];
const NEARBY_LINES = 3;

/**
 * Reads YAML or JSON as kubectl does, leaving out empty documents. js-yaml 4 does the parsing: like kubectl, and unlike
 * stricter parsers, it accepts a closing bracket or a quoted line that is not indented.
 * @param file names the text in errors
 * @throws InputError with the file, line and cause, and none of the file's text, which may be secret
 */
export function parseYaml(text: string, file: string, options: YamlOptions = {}): YamlDocument[] {
  // Files joined with `cat` keep the byte order mark of each.
  const unmarked = text.includes("\uFEFF") ? text.replace(/^\uFEFF/gm, "") : text;
  const expander = new Expander(unmarked.length);
  return splitJsonStream(unmarked).flatMap((segment) => {
    // A line inside a document is rarely wanted, and the tree of them is larger than the documents.
    let trees: LineNode[] | undefined;
    const treeOf = (index: number) =>
      (trees ??= parseSegment(segment, new LineRecorder(segment.line), file, options))[index];
    return parseSegment(segment, new RootRecorder(segment.line), file, options).flatMap(({ value, line }, index) => {
      const lineOf = (location: Location = []): number => {
        const tree = location.length > 0 && treeOf(index);
        return tree ? lineAt(tree, location) : line;
      };
      try {
        return value == null ? [] : { value: expander.expand(value), lineOf };
      } catch (error) {
        throw error instanceof ExpansionError ? fileError(file, lineOf(error.location), error.message) : error;
      }
    });
  });
}

/** As `parseYaml`, from a file in UTF-8 or UTF-16. */
export function readYamlFile(file: string, options: YamlOptions = {}): YamlDocument[] {
  return parseYaml(readTextFile(file), file, options);
}

/** YAML that kubectl and `parseYaml` read back as the same value. */
export function formatYaml(value: unknown): string {
  return dump(value, { schema: WRITING_SCHEMA, lineWidth: -1, noRefs: true, quotingType: '"' });
}

function parseSegment(
  { text, line }: Segment,
  recorder: LineRecorder | RootRecorder,
  file: string,
  { uniqueKeys = false }: YamlOptions,
): LineNode[] {
  const options: LoadOptions & { maxDepth: number } = {
    schema: KUBECTL_SCHEMA,
    json: !uniqueKeys,
    listener: recorder.listener,
    // Only keeps the parser's stack small, and counts some levels twice. The Expander enforces the stated limit.
    maxDepth: 2 * INPUT_LIMITS.depth,
  };
  try {
    loadAll(text, null, options);
    return recorder.roots;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const lines = text.trimEnd().split("\n");
    const reached = lines.slice(0, error.mark.line + 1);
    for (const [pattern, cause] of STRAY_TEXT) {
      const at = reached.findLastIndex((it) => pattern.test(it));
      if (at !== -1 && at >= reached.length - NEARBY_LINES) throw fileError(file, line + at, cause);
    }
    const nul = lines.findIndex((it) => it.includes("\0"));
    throw fileError(file, line + (nul === -1 ? reached.length - 1 : nul), causeOf(error));
  }
}

function causeOf({ reason }: YAMLException): string {
  if (reason.startsWith("nesting exceeded")) return `values are nested more than ${INPUT_LIMITS.depth} levels deep.`;
  if (reason.includes("alias")) return "an alias has no anchor above it. Put text that starts with * in quotes.";
  // The parser quotes tags and directives, and an unquoted password can look like one.
  if (/\btag\b|directive/i.test(reason)) return "a tag or directive is not valid. Quote text that starts with ! or %.";
  return `not valid YAML or JSON: ${reason}.`;
}
