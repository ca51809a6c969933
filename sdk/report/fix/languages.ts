import { isFields } from "../../kube/object";
import { sdkSpelling } from "../../kube/pulumi-provider";
import { propertyName, quote } from "../escape";
import { Commented, indented, yamlLines } from "../yaml";

/** How a fragment is written. */
export interface Language {
  /** What stands between two objects. */
  separator: string;
  comment(lines: string[]): string[];
  lines(value: unknown): string[];
  /** A value that stands by itself in a file. */
  statement(value: unknown): string[];
}

function commenting(mark: string): Language["comment"] {
  return (lines) => lines.map((line) => `${mark} ${line}`.trimEnd());
}

/** A copy with each key and each string rewritten. */
function respelled(value: unknown, key: (text: string) => string, text: (text: string) => string): unknown {
  const inner = (item: unknown): unknown => respelled(item, key, text);
  if (value instanceof Commented) return new Commented(value.comment, inner(value.value));
  if (Array.isArray(value)) return value.map(inner);
  if (isFields(value)) return Object.fromEntries(Object.entries(value).map(([name, item]) => [key(name), inner(item)]));
  return typeof value === "string" ? text(value) : value;
}

export const YAML: Language = { separator: "---", comment: commenting("#"), lines: yamlLines, statement: yamlLines };

/** In Pulumi YAML, `${name}` is a reference and `$$` is a dollar sign. */
function literally(text: string): string {
  return /\$[${]/.test(text) ? text.replaceAll("$", () => "$$") : text;
}

export const PULUMI_YAML: Language = {
  ...YAML,
  lines: (value) => yamlLines(respelled(value, literally, literally)),
  statement: (properties) => PULUMI_YAML.lines({ properties }),
};

function enclosed(open: string, lines: string[], close: string): string[] {
  return lines.length === 0 ? [open + close] : [open, ...indented(lines), close];
}

function wrapped(before: string, lines: string[], after: string): string[] {
  return (before + lines.join("\n") + after).split("\n");
}

function typeScriptLines(value: unknown): string[] {
  const entry = (lead: string, item: unknown): string[] =>
    item instanceof Commented
      ? [`// ${item.comment}`, ...entry(lead, item.value)]
      : wrapped(lead, typeScriptLines(item), ",");
  const items = (all: unknown[]): string[] => all.flatMap((item) => entry("", item));
  if (Array.isArray(value)) return enclosed("[", items(value), "]");
  if (isFields(value)) {
    const fields = Object.entries(value).flatMap(([key, item]) => entry(`${propertyName(key)}: `, item));
    return enclosed("{", fields, "}");
  }
  const isLines = typeof value === "string" && value.includes("\n");
  return isLines ? enclosed("[", items(value.split("\n")), '].join("\\n")') : [quote(value)];
}

export const TYPESCRIPT: Language = {
  separator: "",
  comment: commenting("//"),
  lines: typeScriptLines,
  statement: (value) => wrapped("(", typeScriptLines(value), ");"),
};

/** The language for a CustomResourceDefinition in a Pulumi program. */
export function withSdkKeys(language: Language): Language {
  const spelled = (value: unknown): unknown => respelled(value, sdkSpelling, String);
  return {
    ...language,
    lines: (value) => language.lines(spelled(value)),
    statement: (value) => language.statement(spelled(value)),
  };
}
