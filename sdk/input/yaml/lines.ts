import type { EventType, State } from "js-yaml";
import { type Location, valueAt } from "../../kube/object";

/** Where a value was written. A mapping's children are its keys and values in turn. */
export interface LineNode {
  value: unknown;
  line: number;
  children: LineNode[] | undefined;
}

/** Builds a tree of lines from js-yaml's events, since its results carry no positions. */
export class LineRecorder {
  /** One for each document. */
  readonly roots: LineNode[] = [];
  private readonly open: (LineNode[] | undefined)[] = [];

  constructor(private readonly firstLine: number) {}

  readonly listener = (event: EventType, state: State): void => {
    if (event === "open") {
      this.open.push(undefined);
      return;
    }
    const children = this.open.pop();
    const first = children?.[0];
    const value: unknown = state.result;
    // The parser first tries a value as a key, and so reports it twice, one inside the other.
    const repeated = first !== undefined && children?.length === 1 && first.value === value;
    const placed = repeated ? first : { value, line: first?.line ?? endLine(state) + this.firstLine, children };
    const siblings = this.open.length === 0 ? this.roots : (this.open[this.open.length - 1] ??= []);
    siblings.push(placed);
  };
}

/** Notes only each document's value and first line, which is all that most files are asked. It builds no tree. */
export class RootRecorder {
  readonly roots: LineNode[] = [];
  private depth = 0;
  private line?: number;

  constructor(private readonly firstLine: number) {}

  readonly listener = (event: EventType, state: State): void => {
    if (event === "open") return void this.depth++;
    this.line ??= endLine(state) + this.firstLine;
    if (--this.depth > 0) return;
    this.roots.push({ value: state.result, line: this.line, children: undefined });
    this.line = undefined;
  };
}

/** The parser may have passed line breaks in its search for more of a scalar. */
function endLine({ input, position, line }: State): number {
  let end = line;
  for (let at = position - 1; at >= 0 && (input[at] === "\n" || input[at] === "\r"); at--) {
    if (input[at] === "\n") end--;
  }
  return end;
}

/** The line of a place in a document, or of the nearest place above it that the file spells out. */
export function lineAt(root: LineNode, location: Location): number {
  let { line } = root;
  let current = root;
  for (const step of location) {
    const children = current.children ?? [];
    const index =
      typeof step === "number"
        ? itemIndex(children, step, valueAt(current.value, [step]))
        : children.findLastIndex(({ value }, at) => at % 2 === 0 && isKey(value, step));
    const found = children[index];
    if (found === undefined) break;
    line = found.line;
    current = typeof step === "number" ? found : (children[index + 1] ?? found);
  }
  return line;
}

function isKey(value: unknown, key: string): boolean {
  return typeof value !== "object" && String(value) === key;
}

/** An empty item has no event, which shifts those after it. */
function itemIndex(children: LineNode[], index: number, item: unknown): number {
  return children[index]?.value === item ? index : children.findIndex(({ value }) => value === item);
}
