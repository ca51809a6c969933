import { isFields, leavesOf, type KubeObject, type Location } from "../../kube/object";
import { SecretSet } from "../../secrets/secret-set";
import { allLeavesOf, changedLeaves, changedParts, isLeaf } from "./differences";

// A rendering has no marks of where its values came from. So the chart is rendered again with its secret values
// changed, and what changes with them is secret, however the chart has encoded it.

/** One way to change secret values. Each has its own rendering, since one change may turn off what shows another. */
export interface Disguise {
  change(value: unknown): unknown;
  /** The places that the change shows to be secret. */
  compare(object: KubeObject, disguised: KubeObject): Location[];
  /** What to search an object for instead, if the chart refuses the change or then leaves the object out. */
  textsOf(secrets: unknown[]): string[];
  /** Whether a short one of these counts inside a longer word too. */
  isInsideWords?: boolean;
}

function mapItems(container: unknown, change: (item: unknown) => unknown): unknown {
  if (Array.isArray(container)) return container.map(change);
  return Object.fromEntries(Object.entries(container as object).map(([key, item]) => [key, change(item)]));
}

function atEachLeaf(change: (leaf: unknown) => unknown): Disguise["change"] {
  const changeAll = (value: unknown): unknown => (isLeaf(value) ? change(value) : mapItems(value, changeAll));
  return changeAll;
}

/** Another value of the same form: each letter and digit is the next one. */
function shifted(leaf: unknown): unknown {
  if (typeof leaf === "number") return leaf + 1 === leaf ? leaf / 2 : leaf + 1;
  if (typeof leaf !== "string" || leaf === "") return leaf;
  const next = (it: string) => ({ z: "a", Z: "A", 9: "1" })[it] ?? String.fromCharCode(it.charCodeAt(0) + 1);
  const text = leaf.replace(/[A-Za-z0-9]/g, next);
  return text === leaf ? `${leaf}a` : text;
}

function filled(leaf: unknown): unknown {
  if (Array.isArray(leaf)) return ["a"];
  if (isFields(leaf)) return { a: "a" };
  return leaf === null || leaf === "" ? "a" : leaf;
}

/** With one more entry in each list and map. That shows where a chart goes through them all, and prints their keys. */
function grown(value: unknown): unknown {
  if (isLeaf(value)) return value;
  const inner = mapItems(value, grown);
  if (Array.isArray(inner)) return inner.concat(inner.slice(0, 1));
  const entries = Object.entries(inner as object);
  const [key, item] = entries.reduce((longest, next) => (next[0].length > longest[0].length ? next : longest));
  return Object.fromEntries([...entries, [`${key}a`, item]]);
}

const leavesIn = (secrets: unknown[]) => secrets.flatMap((secret) => allLeavesOf(secret));

export const DISGUISES: Record<string, Disguise> = {
  "strings and numbers": {
    change: atEachLeaf(shifted),
    compare: changedParts,
    textsOf: (secrets) => leavesOf(secrets).map(([, text]) => text),
    isInsideWords: true,
  },
  // These two often turn a block on or off, which says nothing of the keys beside it.
  booleans: {
    change: atEachLeaf((leaf) => (typeof leaf === "boolean" ? !leaf : leaf)),
    compare: changedLeaves,
    textsOf: (secrets) => leavesIn(secrets).flatMap(([, leaf]) => (typeof leaf === "boolean" ? String(leaf) : [])),
  },
  "null and empty values": { change: atEachLeaf(filled), compare: changedLeaves, textsOf: () => [] },
  "keys and lengths": {
    change: grown,
    compare: changedParts,
    textsOf: (secrets) => leavesIn(secrets).flatMap(([at]) => at.filter((step) => typeof step === "string")),
  },
};

export function searchFor(disguise: Disguise, secrets: unknown[]): SecretSet {
  return new SecretSet(disguise.textsOf(secrets), disguise.isInsideWords ? 1 : undefined);
}
