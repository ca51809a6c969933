import type { IgnoreRule } from "../drift/settings";
import { formatYaml } from "../input/yaml/yaml";

/** `json` is flow style in a file that is JSON, and should stay so. */
export type Style = "block" | "flow" | "json";

const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/gu;

/** One line, on which every character can be seen. */
export function scalarText(value: string, style: Style): string {
  const mayBePlain = style === "block" || (style === "flow" && !/[[\]{},:?]/.test(value));
  if (mayBePlain && !value.match(UNPRINTABLE) && formatYaml(value) === `${value}\n`) return value;
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(UNPRINTABLE, (character) => character.split("").map(escape).join(""));
}

export function pairText(key: string, value: string, style: Style): string {
  return `${scalarText(key, style)}: ${scalarText(value, style)}`;
}

function pairTexts(rule: IgnoreRule, style: Style): string[] {
  return Object.entries(rule).flatMap(([key, value]) => (typeof value === "string" ? pairText(key, value, style) : []));
}

export function flowRule(rule: IgnoreRule, style: Style): string {
  return `{ ${pairTexts(rule, style).join(", ")} }`;
}

/**
 * The lines of a list's item.
 * @param dash what stands before the first key, such as `  - `
 */
export function blockRule(rule: IgnoreRule, dash: string): string[] {
  return pairTexts(rule, "block").map((pair, index) => (index === 0 ? dash : " ".repeat(dash.length)) + pair);
}
