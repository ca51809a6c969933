import { isDeepStrictEqual } from "node:util";
import ts from "typescript";
import { parseYaml } from "../../sdk/input/yaml/yaml";

// Makes a change in a declaration as a person would, from nothing but the text that `-o fix` prints for one object.

const MARK = /^\s*(?:#|\/\/) (add|change|replace the whole list)(?: (as the first item|after .*))?$/;
const STEP = /\.?([A-Za-z_][\w-]*)|\[("(?:[^"\\]|\\.)*")\]|\[((?:[^\]"]|"(?:[^"\\]|\\.)*")*)\]/g;
const KEY_PART = /([\w-]+)=("(?:[^"\\]|\\.)*"|[^,]*)/g;

type Step = string | Record<string, unknown>;

function parsePath(path: string): Step[] {
  return [...path.matchAll(STEP)].map(([, name, quoted, key]) => {
    if (key === undefined) return name ?? JSON.parse(quoted!);
    const parts = [...key.matchAll(KEY_PART)].map(([, field, text]) => [
      field,
      text![0] === '"' ? JSON.parse(text!) : text,
    ]);
    return Object.fromEntries(parts);
  });
}

/** A declaration may leave out a key's field that has a default. Two items that fit equally well are an error. */
function indexOf(items: any[], key: Record<string, unknown>): number {
  const fits = (item: any, lenient: boolean) =>
    Object.entries(key).every(
      ([name, value]) => (lenient && item[name] == null) || String(item[name]) === String(value),
    );
  const found = [false, true]
    .map((lenient) => [...items.keys()].filter((index) => fits(items[index], lenient)))
    .find((it) => it.length > 0);
  if (found?.length !== 1) throw new Error(`${JSON.stringify(key)} is not one item of ${JSON.stringify(items)}`);
  return found[0]!;
}

const follow = (value: any, path: Step[]): any =>
  path.reduce((at, step) => at[typeof step === "string" ? step : indexOf(at, step)], value);

function set(object: object, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The value that the code in a text stands for. Undefined if it is all comments. */
export function valueOfFragment(text: string): any {
  if (!text.startsWith("//")) return parseYaml(text, "fragment")[0]?.value;
  return (0, eval)(text);
}

/** Where in the fragment the entry that starts on a line is. */
function locator(text: string, value: any): (line: number) => string {
  const locations = new Map<number, string>();
  const note = (line: number, at: unknown[]) => locations.has(line) || locations.set(line, JSON.stringify(at));
  if (text.startsWith("//")) {
    const file = ts.createSourceFile("fix.ts", text, ts.ScriptTarget.Latest, true);
    const visit = (node: ts.Node, inner: any, at: unknown[]): void => {
      const isList = ts.isArrayLiteralExpression(node);
      const entries = isList ? node.elements : ts.isObjectLiteralExpression(node) ? node.properties : [];
      entries.forEach((entry: any, index) => {
        const step = isList ? index : Object.keys(inner)[index]!;
        note(file.getLineAndCharacterOfPosition(entry.getStart()).line + 1, [...at, step]);
        visit(isList ? entry : entry.initializer, inner[step], [...at, step]);
      });
    };
    visit((file.statements[0] as any).expression.expression, value, []);
  } else {
    const [document] = parseYaml(text, "fragment");
    const visit = (inner: any, at: (string | number)[]): void => {
      if (at.length > 0) note(document!.lineOf(at), at);
      if (typeof inner !== "object" || inner === null) return;
      for (const key of Object.keys(inner)) visit(inner[key], [...at, Array.isArray(inner) ? Number(key) : key]);
    };
    visit(value, []);
  }
  return (line) => locations.get(line)!;
}

/** A copy of a declaration with the fragment's removals, moves and settings. Values with a secret are left undone. */
export function withFragment<T>(declaration: T, text: string): T {
  const result = JSON.parse(JSON.stringify(declaration));
  for (const [, path] of text.matchAll(/^(?:#|\/\/) Remove (.*)$/gm)) {
    const steps = parsePath(path!);
    const [parent, last] = [follow(result, steps.slice(0, -1)), steps.at(-1)!];
    if (typeof last === "string") Reflect.deleteProperty(parent, last);
    else parent.splice(indexOf(parent, last), 1);
  }
  for (const [, path, names] of text.matchAll(/^(?:#|\/\/) Put (.*) in this order: (.*)$/gm)) {
    const rank = (item: any) => JSON.parse(names!).indexOf(item.name);
    follow(result, parsePath(path!)).sort((a: any, b: any) => rank(a) - rank(b));
  }
  const fragment = valueOfFragment(text);
  if (fragment === undefined) return result;

  const locate = locator(text, fragment);
  const marks = new Map<string, RegExpExecArray>();
  text.split("\n").forEach((line, index) => {
    const mark = MARK.exec(line);
    if (mark) marks.set(locate(index + 2), mark);
  });
  const markAt = (at: unknown[]) => marks.get(JSON.stringify(at));
  const merge = (target: any, source: any, at: unknown[]): void => {
    if (typeof source !== "object") throw new Error(`Nothing says what to do with ${at.join(".")}:\n${text}`);
    if (!Array.isArray(source)) {
      for (const [key, value] of Object.entries(source)) {
        const old = Object.hasOwn(target, key) ? target[key] : undefined;
        const isKey = typeof at.at(-1) === "number" && typeof value !== "object";
        if (markAt([...at, key])) set(target, key, value);
        else if (!isKey || !(old == null || isDeepStrictEqual(old, value))) {
          set(target, key, old ?? (Array.isArray(value) ? [] : {}));
          merge(target[key], value, [...at, key]);
        }
      }
      return;
    }
    source.forEach((item, index) => {
      const [, action, position] = markAt([...at, index]) ?? [];
      if (action === undefined) {
        const key = Object.entries(item).filter(
          ([name, it]) => typeof it !== "object" && !markAt([...at, index, name]),
        );
        return merge(target[indexOf(target, Object.fromEntries(key))], item, [...at, index]);
      }
      const previous = position?.startsWith("after ") && (parsePath(position.slice("after ".length))[0] as any);
      target.splice(previous ? indexOf(target, previous) + 1 : position ? 0 : target.length, 0, item);
    });
  };
  merge(result, fragment, []);
  return result;
}
