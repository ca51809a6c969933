import { resultOf } from "../check/results";
import type { CheckedTarget } from "../check/target";
import { field, groupKind, isFields, valueAt } from "../kube/object";
import { spellingsOfAll } from "../secrets/redactor";

/** Shorter values, such as a user name or a port, turn up all over a cluster without being copies. */
const SHORTEST_COPY = 8;
/** Pulumi marks a whole list as secret for one value in it. These fields may be that value; an image or a name is not. */
const MAY_BE_THE_SECRET = /^(value|args|command|data)$|(passw(or)?d|secret|token)$/i;

/**
 * Each object's own secrets are masked already. This also masks those of the other objects of the run, such as a
 * password that someone has pasted into a Deployment's `env`.
 */
export function withCopiesMasked(all: CheckedTarget[]): CheckedTarget[] {
  const texts = spellingsOfAll(all.flatMap(secretsOf).filter((text) => text.trim().length >= SHORTEST_COPY));
  return all.map((checked) => {
    const { result, verdict, target } = checked;
    if (texts.size === 0 || result.status === "clean") return checked;
    // From the verdict again: masking a short secret first could leave the rest of a longer one unrecognised.
    const redactor = checked.redactor.alsoHiding(texts);
    const masked = verdict
      ? resultOf(verdict, redactor, target.declaration.deployed?.outputs)
      : { ...result, error: result.error && redactor.text(result.error) };
    return { ...checked, result: masked, redactor };
  });
}

function secretsOf({ target: { declaration }, declared, live }: CheckedTarget): string[] {
  if (groupKind(declared) === "Secret") {
    const encoded = [declared, live].flatMap((copy) => textsIn(field(copy, "data"), true));
    return encoded.map((text) => Buffer.from(text, "base64").toString());
  }
  return (declaration.secrets ?? []).flatMap((at) => {
    const value = valueAt(declaration.object, at);
    return textsIn(value, typeof value === "string" || MAY_BE_THE_SECRET.test(String(at.at(-1))));
  });
}

function textsIn(value: unknown, counts: boolean): string[] {
  if (typeof value === "string") return counts ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, counts));
  const entries = Object.entries(isFields(value) ? value : {});
  return entries.flatMap(([key, child]) => textsIn(child, counts || MAY_BE_THE_SECRET.test(key)));
}
