import { loadAll, type State } from "js-yaml";
import { KUBECTL_SCHEMA } from "../input/yaml/schema";

/** Where a value stands in a YAML text. A mapping's children are its keys and values in turn. */
export interface Span {
  value: unknown;
  /** After its anchor and tag. A value that is left out starts and ends where it would stand. */
  start: number;
  end: number;
  children: Span[];
}

export interface Pair {
  key: Span;
  value: Span;
}

/** Space, comments, anchors and tags. */
const LEAD = /(?:\s+|#.*|[&!][^\s,[\]{}]*)*/y;

/** The first document that has a value, or else the last. js-yaml's results have no positions, but its events do. */
export function layoutOf(text: string): Span | undefined {
  const roots: Span[] = [];
  const open: { from: number; children: Span[] }[] = [];
  const listener = (event: string, { position, result }: State): void => {
    if (event === "open") return void open.push({ from: position, children: [] });
    const { from, children } = open.pop() ?? { from: 0, children: [] };
    (open.at(-1)?.children ?? roots).push(spanOf(text, from, position, result, children));
  };
  loadAll(text, null, { schema: KUBECTL_SCHEMA, listener });
  return roots.find(({ value }) => value != null) ?? roots.at(-1);
}

function spanOf(text: string, from: number, to: number, value: unknown, found: Span[]): Span {
  // The parser first tries a value as a key, and so reports it twice, one inside the other.
  const [first] = found;
  if (first && found.length === 1 && first.value === value && first.end > first.start) return first;
  const start = nextToken(text, from);
  if (start >= Math.min(to, text.length)) return { value, start: from, end: from, children: [] };
  // It also looks for one more key where a document ends.
  const children = typeof value !== "object" ? [] : Array.isArray(value) ? found : found.slice(0, found.length & ~1);
  const span = { value, start, end: to, children };
  const last = children.at(-1);
  if (last && !isFlow(text, span)) return { ...span, end: last.end };
  const own = text.slice(start, to);
  // Blank lines are part of a block scalar that keeps them.
  const trimmed = /^[|>]\d?\+/.test(own) ? own.replace(/(\r\n|\r|\n) *$/, "") : own.trimEnd();
  return { ...span, end: start + trimmed.length };
}

/** The position of the next character that means something. */
export function nextToken(text: string, from: number): number {
  LEAD.lastIndex = from;
  return from + (LEAD.exec(text)?.[0].length ?? 0);
}

export function isFlow(text: string, { start }: Span): boolean {
  return text[start] === "[" || text[start] === "{";
}

export function pairsOf({ children }: Span): Pair[] {
  return children.flatMap((key, index) => {
    const value = children[index + 1];
    return index % 2 === 0 && value ? { key, value } : [];
  });
}

export function pairOf(mapping: Span | undefined, name: string): Pair | undefined {
  return mapping && pairsOf(mapping).find(({ key }) => key.value === name);
}

export function lineStart(text: string, position: number): number {
  let start = position;
  while (start > 0 && !"\r\n".includes(text.charAt(start - 1))) start--;
  return start;
}

export function lineEnd(text: string, position: number): number {
  let end = position;
  while (end < text.length && !"\r\n".includes(text.charAt(end))) end++;
  return end;
}

export function columnOf(text: string, position: number): number {
  return position - lineStart(text, position);
}
