import { DEFAULT, type Difference } from "../../drift/compare/compare";
import { withValuesAt } from "../../kube/draft";
import { hasRoundedNumber } from "../../kube/object";
import { MASK } from "../../secrets/secret-set";

function defaultsIn({ parts = [] }: Difference): Difference[] {
  return parts.flatMap((part) =>
    part.equivalence === DEFAULT && typeof part.liveAt.at(-1) === "string" ? part : defaultsIn(part),
  );
}

/** A live value without the fields that the server would fill in again. */
export function withoutDefaults(difference: Difference): unknown {
  const { live, liveAt } = difference;
  return withValuesAt(
    live,
    defaultsIn(difference).map((it) => [it.liveAt.slice(liveAt.length), undefined]),
  );
}

/** Why this is not quite the live value, if it is not. Such a value must never be pasted. */
export function inexactness(value: unknown): string | undefined {
  if (JSON.stringify(value).includes(MASK)) return `the real value in place of each ${MASK}`;
  return hasRoundedNumber(value) ? "the live object's own digits, since a long number is rounded here" : undefined;
}
