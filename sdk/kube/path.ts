import type { Fields, Location } from "./object";

/** One item of a list. */
export interface ItemStep {
  /** Its position in the live list, or in the declared one if it is gone. */
  index: number;
  /** The fields that identify it, if any do. */
  key?: Fields;
  item: unknown;
}

/** A way into an object: field names and list items. */
export type Path = readonly (string | ItemStep)[];

const PLAIN_FIELD = /^[A-Za-z_][\w-]*$/;
const PLAIN_KEY_VALUE = /^[\w./:@-]+$/;

/** `spec.containers[name=app].args[2]`, `metadata.labels["app.kubernetes.io/name"]`. */
export function formatPath(path: Path): string {
  return path.map(formatStep).join("");
}

export function formatStep(step: string | ItemStep, depth: number): string {
  return typeof step === "string" ? formatField(step, depth) : formatItem(step);
}

/** A location in the syntax of Pulumi's `ignoreChanges`. */
export function formatLocation(location: Location): string {
  return location.map((step, depth) => (typeof step === "string" ? formatField(step, depth) : `[${step}]`)).join("");
}

function formatField(name: string, depth: number): string {
  if (!PLAIN_FIELD.test(name)) return `[${JSON.stringify(name)}]`;
  return depth === 0 ? name : `.${name}`;
}

function formatItem({ index, key }: ItemStep): string {
  let parts = "";
  for (const name in key) {
    const text = String(key[name]);
    const value = PLAIN_KEY_VALUE.test(text) ? text : JSON.stringify(text);
    parts += `${parts && ","}${PLAIN_FIELD.test(name) ? name : JSON.stringify(name)}=${value}`;
  }
  return `[${parts || index}]`;
}

/** The field names of a path, without its list items: `spec.containers.image`. The tables are written in these. */
export function fieldPathOf(path: Path | Location): string {
  let joined: string | undefined;
  for (let depth = 0; depth < path.length; depth++) {
    const step = path[depth];
    if (typeof step === "string") joined = joined === undefined ? step : `${joined}.${step}`;
  }
  return joined ?? "";
}

export function startsWith(location: Location, prefix: Location): boolean {
  return prefix.length <= location.length && prefix.every((step, depth) => step === location[depth]);
}

/** Whether one of two locations contains the other. */
export function overlaps(a: Location, b: Location): boolean {
  return startsWith(a, b) || startsWith(b, a);
}
