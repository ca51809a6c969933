import { field, groupKind, isFields, valueAt } from "../drift/object";
import type { Finding, ObjectResult } from "../drift/result";
import { Redactor } from "../drift/secrets";
import type { CheckedTarget } from "./sources/target";

/** Shorter values, such as a user name or a port, turn up all over a cluster without being copies. */
const SHORTEST_COPY = 8;

/**
 * Each object's own secrets are masked already. This masks copies of them in the other objects of the run, such as a
 * password that someone has pasted into a Deployment's `env`.
 */
export function copyMasker(all: CheckedTarget[]): (result: ObjectResult) => ObjectResult {
  const texts = all.flatMap(secretsOf).filter((it) => typeof it === "string" && it.trim().length >= SHORTEST_COPY);
  const holder = { apiVersion: "", kind: "", metadata: {}, texts };
  const redactor = new Redactor(holder, [["texts"]]);

  const mask = (value: unknown): unknown => {
    if (typeof value === "string") return redactor.text(value);
    if (Array.isArray(value)) return value.map(mask);
    return isFields(value) ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, mask(it)])) : value;
  };
  const maskFinding = (it: Finding): Finding => ({ ...it, declared: mask(it.declared), live: mask(it.live) });
  return (result) => ({
    ...result,
    drift: result.drift.map(maskFinding),
    pending: result.pending.map(maskFinding),
    error: result.error && redactor.text(result.error),
  });
}

/** Pulumi marks a whole list as secret for one value in it, so only secrets that are single values count here. */
function secretsOf({ target: { declaration }, declared, live }: CheckedTarget): unknown[] {
  if (groupKind(declared) !== "Secret") return (declaration.secrets ?? []).map((at) => valueAt(declaration.object, at));
  return [declared, live].flatMap((copy) => {
    const data = field(copy, "data");
    return Object.values(isFields(data) ? data : {}).map((value) => Buffer.from(String(value), "base64").toString());
  });
}
