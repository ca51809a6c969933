import type { IgnoreRule } from "../drift/settings";
import {
  columnOf,
  isFlow,
  layoutOf,
  lineEnd,
  lineStart,
  nextToken,
  pairOf,
  pairsOf,
  type Pair,
  type Span,
} from "./layout";
import type { RuleChanges } from "./rule-changes";
import { blockRule, flowRule, pairText, scalarText, type Style } from "./rule-text";

// Changes to the text of plumbline.yaml that leave every other character as it is. The caller must parse the result:
// an alias or a merge key can make it mean something else.

/** `text` takes the place of what is between `start` and `end`. */
interface Splice {
  start: number;
  end: number;
  text: string;
}

const INDENT = "  ";

export function withRuleChanges(original: string, { added, renewed }: RuleChanges): string {
  const lineBreak = /\r\n|\r|\n/.exec(original)?.[0] ?? "\n";
  const renew = (key: "reason" | "until") => (file: File) =>
    [...renewed].flatMap(([index, fields]) => {
      const rule = pairOf(file.root, "ignore")?.value.children[index];
      return rule ? setField(file, rule, key, fields[key]) : [];
    });
  const steps = [
    ...(renewed.size > 0 ? [renew("reason"), renew("until")] : []),
    ...(added.length > 0 ? [(file: File) => addRules(file, added)] : []),
  ];
  return steps.reduce((text, step) => spliced(text, step(fileOf(text)), lineBreak), original);
}

interface File {
  text: string;
  root?: Span;
  /** How to write inside brackets. */
  flow: Style;
}

function fileOf(text: string): File {
  const root = layoutOf(text);
  const isJson = root && text[root.start] === "{" && /["}]/.test(text.charAt(nextToken(text, root.start + 1)));
  return { text, root, flow: isJson ? "json" : "flow" };
}

function spliced(text: string, splices: Splice[], lineBreak: string): string {
  let [result, position] = ["", 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(position, splice.start) + splice.text.replaceAll("\n", lineBreak);
    position = splice.end;
  }
  return result + text.slice(position);
}

function insert(position: number, text: string): Splice {
  return { start: position, end: position, text };
}

function addRules(file: File, rules: IgnoreRule[]): Splice[] {
  const { text, root, flow } = file;
  const inFlow = rules.map((rule) => flowRule(rule, flow));
  const inBlock = (dash: string): string[] => rules.flatMap((rule) => blockRule(rule, dash));
  if (root?.value == null) return startDocument(file, ["ignore:", ...inBlock(`${INDENT}- `)]);

  const ignore = pairOf(root, "ignore");
  const list = ignore?.value;
  if (list && list.children.length > 0)
    return isFlow(text, list) ? appendInFlow(text, list, inFlow) : [appendInBlock(text, list, rules)];
  if (isFlow(text, root)) {
    const whole = `[${inFlow.join(", ")}]`;
    if (list === undefined) return appendInFlow(text, root, [`${scalarText("ignore", flow)}: ${whole}`]);
    return list.value === null ? [replaceValue(list, whole)] : appendInFlow(text, list, inFlow);
  }
  const margin = " ".repeat(columnOf(text, root.start));
  const items = inBlock(dashIn(text, root) ?? `${margin}${INDENT}- `);
  if (list === undefined) return [linesAfter(text, root.end, margin.length, [`${margin}ignore:`, ...items])];
  // Brackets that hold a comment stay.
  if (text.slice(list.start, list.end).includes("#")) return appendInFlow(text, list, inFlow);
  return [remove(text, list), linesAfter(text, list.end, margin.length, items)];
}

/** In a file that has at most comments, markers and a null. */
function startDocument({ text, root }: File, lines: string[]): Splice[] {
  const block = `${lines.join("\n")}\n`;
  const endMarker = /^\.\.\.(\s|$)/m.exec(text.slice(root?.end));
  const position = endMarker && root ? root.end + endMarker.index : text.length;
  const isOnNewLine = lineStart(text, position) === position;
  return [...(root ? [remove(text, root)] : []), insert(position, isOnNewLine ? block : `\n${block}`)];
}

/** How the items of another list begin, such as `    - `. */
function dashIn(text: string, root: Span): string | undefined {
  const list = pairsOf(root).find(({ value }) => Array.isArray(value.value) && text[value.start] === "-")?.value;
  return list && dashOf(text, list);
}

function dashOf(text: string, list: Span): string {
  const gap = /^ +(?=[^\s#])/.exec(text.slice(list.start + 1, lineEnd(text, list.start)))?.[0] ?? " ";
  return `${" ".repeat(columnOf(text, list.start))}-${gap}`;
}

/** Each rule looks like the last one. */
function appendInBlock(text: string, list: Span, rules: IgnoreRule[]): Splice {
  const dash = dashOf(text, list);
  const last = list.children.at(-1);
  const linesOf = (rule: IgnoreRule) =>
    last && isFlow(text, last) ? dash + flowRule(rule, "flow") : blockRule(rule, dash);
  return linesAfter(text, list.end, columnOf(text, list.start), rules.flatMap(linesOf));
}

/** New lines after that of a position, and after the comments below it that are indented beyond a column. */
function linesAfter(text: string, position: number, column: number, lines: string[]): Splice {
  const comments = new RegExp(String.raw`(?:(?:\r\n|\r|\n) {${column + 1},}#.*)*`, "y");
  const end = lineEnd(text, position);
  comments.lastIndex = end;
  return insert(end + (comments.exec(text)?.[0].length ?? 0), lines.map((line) => `\n${line}`).join(""));
}

/** New entries at the end of `[...]` or `{...}`, on lines of their own if the last one is. */
function appendInFlow(text: string, collection: Span, entries: string[]): Splice[] {
  const last = collection.children.at(-1);
  if (last === undefined) return [insert(collection.start + 1, entries.join(", "))];
  const first = Array.isArray(collection.value) ? last : (collection.children.at(-2) ?? last);
  const margin = text.slice(lineStart(text, first.start), first.start);
  if (margin.trim() !== "") return [insert(last.end, entries.map((entry) => `, ${entry}`).join(""))];
  const lines = `\n${margin}${entries.join(`,\n${margin}`)}`;
  const next = nextToken(text, last.end);
  const hasComma = text[next] === ",";
  // A comment stays on the line of its entry.
  const position = lineEnd(text, hasComma ? next : last.end);
  if (position >= collection.end) return [insert(last.end, `,${lines}`)];
  return hasComma ? [insert(position, `${lines},`)] : [insert(last.end, ","), insert(position, lines)];
}

function setField({ text, flow }: File, rule: Span, key: string, value: string | undefined): Splice[] {
  const style = isFlow(text, rule) ? flow : "block";
  const pair = pairOf(rule, key);
  if (pair?.value.value === value) return [];
  if (value === undefined) return pair ? removePair(text, rule, pair) : [];
  if (pair) {
    // A block scalar's first line can have a comment.
    const header = /^[|>][\d+-]*(.*)/.exec(text.slice(pair.value.start, pair.value.end));
    return [replaceValue(pair.value, scalarText(value, style) + (header?.[1] ?? ""))];
  }
  if (style !== "block") return appendInFlow(text, rule, [pairText(key, value, style)]);
  return [
    linesAfter(text, rule.end, columnOf(text, rule.start), [
      " ".repeat(columnOf(text, rule.start)) + pairText(key, value, style),
    ]),
  ];
}

function replaceValue({ start, end }: Span, text: string): Splice {
  return { start, end, text: start === end ? ` ${text}` : text };
}

function removePair(text: string, mapping: Span, { key, value }: Pair): Splice[] {
  const pair = { start: key.start, end: value.end };
  if (!isFlow(text, mapping)) return [remove(text, pair)];
  const following = nextToken(text, value.end);
  const before = mapping.children[mapping.children.indexOf(key) - 1];
  const comma = text[following] === "," || !before ? following : nextToken(text, before.end);
  if (comma === value.end) return [remove(text, { ...pair, end: comma + 1 })];
  return [remove(text, pair), { start: comma, end: comma + 1, text: "" }];
}

/** Takes the spaces before it along, and its line if nothing else is there. */
function remove(text: string, { start, end }: { start: number; end: number }): Splice {
  if (start === end) return insert(start, "");
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  const before = text.slice(from, start).trimEnd();
  const after = text.slice(end, to).trimStart();
  if (before !== "") return { start: from + before.length, end, text: "" };
  if (after !== "") return { start, end: to - after.length, text: "" };
  return { start: Math.max(0, from - (text.endsWith("\r\n", from) ? 2 : 1)), end: to, text: "" };
}
