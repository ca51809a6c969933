import { dump, loadAll, YAMLException, type LoadOptions } from "js-yaml";
import { INPUT_LIMITS } from "../size-limits";
import { fileError } from "../text";
import type { Segment } from "./json-stream";
import { LineRecorder, type LineNode } from "./lines";
import { KUBECTL_SCHEMA, WRITING_SCHEMA } from "./schema";

/** What comes along with pasted text. The parser stumbles a line or two later, and blames something else. */
const STRAY_TEXT: [RegExp, string][] = [
  [/^```/, "a Markdown code fence is not YAML or JSON. Remove it."],
  [/^\s*\/[/*]/, "YAML and JSON have no // or /* comments. Remove it."],
  [/^ *\u00A0|^[^"'#]*:\u00A0/, "a no-break space stands where YAML needs an ordinary one."],
];
const NEARBY_LINES = 3;

export function write(value: unknown): string {
  return dump(value, { schema: WRITING_SCHEMA, lineWidth: -1, noRefs: true, quotingType: '"' });
}

/** The documents of a text, with their aliases and merge keys still to be expanded. */
export function parseSegment({ text, line }: Segment, file: string, { uniqueKeys = false }): LineNode[] {
  const recorder = new LineRecorder(line);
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
