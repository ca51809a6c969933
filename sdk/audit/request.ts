import { isBuiltIn } from "../kube/kinds";
import { field, isFields, listAt, textAt, type Fields, type KindRef } from "../kube/object";
import type { ItemStep } from "../kube/path";
import type { Write } from "./event";
import { holds, itemsLike, type Fact } from "./fact";
import type { Effect } from "./timeline";

/** What a request's body asks for. Undefined in its place means that the body leaves the fact alone. */
export interface Asked extends Pick<Effect, "after" | "isSuspect" | "isChange"> {
  /** The patch spells out the fact's own place, and does not merely replace something around it. */
  isSpelled?: boolean;
  /** It spells out nothing else. */
  isAlone?: boolean;
}

export const UNTOLD: Asked = { isSuspect: true };

/** The log does not have a patch's type, so each that the body could be is allowed for. */
export function askedBy({ verb, request }: Write, fact: Fact, kind: KindRef): Asked | undefined {
  if (request === undefined) return UNTOLD;
  if (Array.isArray(request)) return askedByOperations(request, fact);
  const body = withStringData(request, kind);
  if (verb !== "patch") return setting(fact, body, 0);
  const asked = askedByMerge(fact, body, 0, {
    isApply: isApply(body),
    mayMergeLists: isBuiltIn(kind) || isApply(body),
  });
  const keys = fact.path.flatMap((step) => (typeof step === "string" ? [] : (Object.keys(step.key ?? {})[0] ?? [])));
  return asked?.isSpelled
    ? { ...asked, isAlone: countValues(request, fact.path.length + 1) <= keys.length + 1 }
    : asked;
}

export function isApply(patch: unknown): boolean {
  return textAt(patch, "apiVersion") !== undefined && textAt(patch, "kind") !== undefined;
}

function withStringData(body: Fields, { kind }: KindRef): Fields {
  const { data, stringData } = body;
  if (kind !== "Secret" || !isFields(stringData)) return body;
  const texts = Object.entries(stringData).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  const encoded = Object.fromEntries(texts.map(([key, text]) => [key, Buffer.from(text).toString("base64")]));
  return { ...body, data: { ...(isFields(data) ? data : {}), ...encoded } };
}

/** Nothing that lies deeper than `levels` is counted exactly. */
function countValues(patch: unknown, levels: number): number {
  if (typeof patch !== "object" || patch === null) return 1;
  if (levels === 0) return Infinity;
  const values = Object.entries(patch).filter(([key]) => !key.startsWith("$setElementOrder/"));
  return values.reduce((sum, [, value]) => sum + countValues(value, levels - 1), 0);
}

/** The value takes the place of all that was at this depth. */
function setting(fact: Fact, value: unknown, depth: number): Asked {
  const after = holds(fact, value, depth, "request");
  return { after, isSuspect: after !== false, isSpelled: depth === fact.path.length };
}

/** It does so, or it does nothing. */
function perhapsSetting(fact: Fact, value: unknown, depth: number): Asked {
  const { isSuspect, isSpelled } = setting(fact, value, depth);
  return { isSuspect, isSpelled };
}

interface Merging {
  /** An apply removes what it leaves out, unless another manager owns that. */
  isApply: boolean;
  mayMergeLists: boolean;
  /** A directive has shown that it is a strategic merge patch. */
  isStrategic?: boolean;
}

/** A merge patch, a strategic merge patch or an apply. */
function askedByMerge(fact: Fact, patch: unknown, depth: number, how: Merging): Asked | undefined {
  const step = fact.path[depth];
  const directive = field(patch, "$patch");
  if (patch === undefined) return how.isApply ? perhapsSetting(fact, undefined, depth) : undefined;
  if (directive === "delete") return setting(fact, undefined, depth);
  if (Array.isArray(patch) && typeof step === "object") return askedOfList(fact, patch, step, depth, how);
  if (step === undefined && fact.is === "order") return UNTOLD;
  if (!isFields(patch) || directive === "replace" || typeof step !== "string") return setting(fact, patch, depth);

  const retained = field(patch, "$retainKeys");
  if (Array.isArray(retained) && !retained.includes(step)) return setting(fact, undefined, depth);
  const next = fact.path[depth + 1];
  if (typeof next === "object" && listAt(patch, `$deleteFromPrimitiveList/${step}`).includes(next.item))
    return { after: fact.is === "absent", isSuspect: fact.is === "absent", isSpelled: true };
  const setsOrder = field(patch, `$setElementOrder/${step}`) !== undefined;
  if (setsOrder && next === undefined && fact.is === "order") return UNTOLD;
  return askedByMerge(fact, field(patch, step), depth + 1, setsOrder ? { ...how, isStrategic: true } : how);
}

function askedOfList(fact: Fact, items: unknown[], step: ItemStep, depth: number, how: Merging): Asked | undefined {
  const directives = items.map((item) => field(item, "$patch"));
  if (depth >= fact.atomicFrom || !how.mayMergeLists || directives.includes("replace"))
    return setting(fact, items, depth);
  const isStrategic = how.isStrategic || directives.includes("delete");
  const [item, another] = itemsLike(step, items);
  if (another !== undefined) return UNTOLD;
  const asked = askedByMerge(fact, item, depth + 1, { ...how, isStrategic });
  // A plain merge patch replaces the list.
  return asked ?? (isStrategic ? undefined : perhapsSetting(fact, items, depth));
}

/** A JSON patch. Its last word on the fact counts. */
function askedByOperations(patch: unknown[], fact: Fact): Asked | undefined {
  const operations = patch.filter((operation) => field(operation, "op") !== "test");
  const all = operations.flatMap((operation) => askedByOperation(operation, fact) ?? []);
  const last = all.at(-1);
  if (last?.after === undefined && all.length > 1) return { isSuspect: all.some(({ isSuspect }) => isSuspect) };
  return last && { ...last, isAlone: operations.length === 1 };
}

function askedByOperation(operation: unknown, fact: Fact): Asked | undefined {
  const [op, value] = [field(operation, "op"), field(operation, "value")];
  const [target, source] = [tokensOf(textAt(operation, "path")), tokensOf(textAt(operation, "from"))];
  const meets = (tokens: string[]): boolean =>
    fact.path.every((step, depth) => typeof step !== "string" || (tokens[depth] ?? step) === step);
  if (target[0] === "stringData" && fact.path[0] === "data") return UNTOLD;
  if (op === "move" || op === "copy") return meets(target) || (op === "move" && meets(source)) ? UNTOLD : undefined;

  const depth = target.length;
  // A position does not say which item it is, and an item is another one once its key has changed.
  const items = fact.path.slice(0, depth).flatMap((step, at) => (typeof step === "string" ? [] : [{ step, at }]));
  const renames = ({ step, at }: (typeof items)[number]): boolean =>
    meets(target.slice(0, at)) && depth === at + 2 && field(step.key, target[at + 1] ?? "") !== undefined;
  if (items.some(renames)) return UNTOLD;
  if (!meets(target)) return undefined;
  const last = fact.path[Math.min(depth, fact.path.length) - 1];
  if (depth > fact.path.length) return fact.is === "present" && isIdentified(last) ? undefined : UNTOLD;
  if (items.length === 0) {
    const asked = setting(fact, value, depth);
    // A removal fails if there is nothing to remove.
    return { ...asked, isChange: op === "remove" && asked.isSpelled };
  }
  if (typeof last !== "object") return perhapsSetting(fact, value, depth);
  if (!last.key && (isFields(last.item) || depth < fact.path.length)) return UNTOLD;
  if (itemsLike(last, [value]).length > 0) return perhapsSetting(fact, value, depth);
  return op === "add" ? undefined : { isSuspect: fact.is === "absent" };
}

function isIdentified(step: Fact["path"][number] | undefined): boolean {
  return typeof step === "string" || step?.key !== undefined;
}

function tokensOf(pointer = ""): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}
