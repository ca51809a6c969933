import { field, isFields, listAt, textAt, valueAt } from "../../kube/object";
import type { Scalar } from "./values";

// OPA lists its modules as it has compiled them: imports are resolved, each nested call has a variable of its own, and
// a body's expressions are in the order in which they can be evaluated.

export type Term =
  | { is: "scalar"; value: Scalar }
  | { is: "var"; name: string }
  | { is: "ref"; head: Term; steps: Term[] }
  | { is: "array" | "set"; items: Term[] }
  | { is: "object"; keys: Term[]; items: Term[] }
  | { is: "comprehension"; of: "array" | "set" | "object"; key: Term; item: Term; body: Expression[] }
  | Unsupported;

export type Expression =
  | { is: "term"; term: Term }
  | { is: "call"; operator: string[]; operands: Term[] }
  | { is: "not"; body: Expression[] }
  | { is: "every"; key?: Term; item: Term; domain: Term; body: Expression[] }
  | { is: "with"; target: string[]; value: Term; body: Expression[] }
  | Unsupported;

/** Syntax of a newer OPA. It matters only if a decision gets there. */
interface Unsupported {
  is: "unsupported";
}

export interface Rule {
  isDefault: boolean;
  /** Those of a function. */
  parameters?: Term[];
  /** The rest of its head from the first step that is not constant text, as `name` in `annotations[name]`. */
  keys: Term[];
  /** Whether `value` is a member of a set. */
  contains: boolean;
  value: Term;
  body: Expression[];
  otherwise?: Rule;
}

/** A place below `data`: a package, a rule, or a step on the way to one. */
export interface Document {
  rules: Rule[];
  children: Map<string, Document>;
}

const UNSUPPORTED: Unsupported = { is: "unsupported" };
const TRUE: Term = { is: "scalar", value: true };

function scalarOf(value: unknown): Term {
  const isScalar = typeof value === "string" || typeof value === "boolean" || typeof value === "number";
  return isScalar ? { is: "scalar", value } : UNSUPPORTED;
}

const termsOf = (value: unknown): Term[] => listAt(value).map(termOf);

function comprehensionOf(of: "array" | "set" | "object", value: unknown): Term {
  const item = termOf(field(value, of === "object" ? "value" : "term"));
  const key = of === "object" ? termOf(field(value, "key")) : TRUE;
  return { is: "comprehension", of, key, item, body: bodyOf(value) };
}

const TERMS = new Map<unknown, (value: unknown) => Term>([
  ["null", () => ({ is: "scalar", value: null })],
  ["boolean", scalarOf],
  ["number", scalarOf],
  ["string", scalarOf],
  ["var", (name) => ({ is: "var", name: String(name) })],
  ["ref", (value) => ({ is: "ref", head: termOf(valueAt(value, [0])), steps: termsOf(listAt(value).slice(1)) })],
  ["array", (value) => ({ is: "array", items: termsOf(value) })],
  ["set", (value) => ({ is: "set", items: termsOf(value) })],
  [
    "object",
    (pairs) => {
      const column = (side: number): Term[] => listAt(pairs).map((pair) => termOf(valueAt(pair, [side])));
      return { is: "object", keys: column(0), items: column(1) };
    },
  ],
  ["arraycomprehension", (value) => comprehensionOf("array", value)],
  ["setcomprehension", (value) => comprehensionOf("set", value)],
  ["objectcomprehension", (value) => comprehensionOf("object", value)],
]);

function termOf(term: unknown): Term {
  return TERMS.get(field(term, "type"))?.(field(term, "value")) ?? UNSUPPORTED;
}

/** The names at the start of a reference, such as `["data", "lib", "containers"]`. */
function namesOf(parts: unknown[]): string[] {
  const end = parts.findIndex((part, index) => field(part, "type") !== (index === 0 ? "var" : "string"));
  return parts.slice(0, end < 0 ? undefined : end).map((part) => String(field(part, "value")));
}

/** Undefined unless the whole reference is constant. */
function pathOf(term: unknown): string[] | undefined {
  const parts = field(term, "type") === "var" ? [term] : listAt(term, "value");
  const names = namesOf(parts);
  return names.length > 0 && names.length === parts.length ? names : undefined;
}

function bareExpressionOf(terms: unknown): Expression {
  if (Array.isArray(terms)) {
    const operator = pathOf(terms[0]);
    return operator ? { is: "call", operator, operands: termsOf(terms.slice(1)) } : UNSUPPORTED;
  }
  if (field(terms, "type") === "not") return { is: "not", body: bodyOf(terms) };
  if (field(terms, "domain") === undefined) return { is: "term", term: termOf(terms) };
  const [key, item, domain] = ["key", "value", "domain"].map((name) => field(terms, name));
  return {
    is: "every",
    key: key ? termOf(key) : undefined,
    item: termOf(item),
    domain: termOf(domain),
    body: bodyOf(terms),
  };
}

function expressionOf(expression: unknown): Expression {
  const bare = bareExpressionOf(field(expression, "terms"));
  const signed: Expression = field(expression, "negated") === true ? { is: "not", body: [bare] } : bare;
  const modifiers = listAt(expression, "with").map((modifier) => ({
    target: pathOf(field(modifier, "target")),
    value: termOf(field(modifier, "value")),
  }));
  // Their values are all evaluated before any of them applies, which nesting them gives only for variables and constants.
  if (modifiers.slice(1).some(({ value }) => value.is === "ref")) return UNSUPPORTED;
  return modifiers.reduceRight<Expression>(
    (inner, { target, value }) => (target ? { is: "with", target, value, body: [inner] } : UNSUPPORTED),
    signed,
  );
}

function bodyOf(owner: unknown): Expression[] {
  const body = field(owner, "body");
  return Array.isArray(body) ? body.map(expressionOf) : [UNSUPPORTED];
}

function ruleOf(rule: unknown): Rule {
  const [ref, parameters] = [listAt(rule, "head", "ref"), valueAt(rule, ["head", "args"])];
  const [key, value] = ["key", "value"].map((name) => valueAt(rule, ["head", name]));
  const otherwise = field(rule, "else");
  return {
    isDefault: field(rule, "default") === true,
    parameters: Array.isArray(parameters) && parameters.length > 0 ? termsOf(parameters) : undefined,
    keys: termsOf(ref.slice(namesOf(ref).length)),
    contains: key !== undefined && value === undefined,
    value: (value ?? key) === undefined ? TRUE : termOf(value ?? key),
    body: bodyOf(rule),
    otherwise: otherwise === undefined ? undefined : ruleOf(otherwise),
  };
}

function documentAt(document: Document, path: readonly string[]): Document {
  return path.reduce((parent, name) => {
    const child = parent.children.get(name) ?? { rules: [], children: new Map() };
    parent.children.set(name, child);
    return child;
  }, document);
}

/** The rules in an answer to `GET /v1/policies`, by their place below `data`. Undefined for any other answer. */
export function readModules(answer: unknown): Document | undefined {
  const modules = field(answer, "result");
  if (!Array.isArray(modules)) return undefined;
  const root: Document = { rules: [], children: new Map() };
  for (const module of modules.map((entry) => field(entry, "ast"))) {
    // Compiling removes the imports. With them, a rule's name would look like a variable's.
    const isCompiled = listAt(module, "imports").every((entry) =>
      ["future", "rego"].includes(textAt(entry, "path", "value", 0, "value") ?? ""),
    );
    if (!isFields(module) || !isCompiled) return undefined;
    const home = documentAt(root, namesOf(listAt(module, "package", "path")).slice(1));
    for (const rule of listAt(module, "rules")) {
      const names = namesOf(listAt(rule, "head", "ref"));
      if (names.length === 0) return undefined;
      documentAt(home, names).rules.push(ruleOf(rule));
    }
  }
  return root;
}
