import { field } from "../../kube/object";
import { fieldPathOf } from "../../kube/path";
import type { Difference } from "../compare/compare";

/** Structs that have just one of several fields: a variable's source, a volume's type, a probe's handler. */
const ONE_OF = /\.(env|volumes|\w+Probe|postStart|preStop)\.\w+$/;

/**
 * Pairs each removal with the addition that took its place, in both directions. A port with a new number is one item
 * gone and another come, and the server refuses an object that has both.
 */
export function substitutionsAmong(differences: readonly Difference[]): Map<Difference, Difference> {
  const pairs = new Map<Difference, Difference>();
  if (!differences.some(({ change }) => change === "removed")) return pairs;
  const removals = new Map(differences.filter(({ change }) => change === "removed").map((it) => [slotOf(it), it]));
  removals.delete(undefined);
  for (const addition of removals.size > 0 ? differences.filter(({ change }) => change === "added") : []) {
    const removal = removals.get(slotOf(addition));
    if (removal) pairs.set(removal, addition).set(addition, removal);
  }
  return pairs;
}

function slotOf({ path, declaredAt, declared, live, equivalence, atomicFrom }: Difference): string | undefined {
  if (equivalence || atomicFrom !== Infinity) return undefined;
  const isItem = typeof path.at(-1) !== "string";
  const name = isItem ? field(declared ?? live, "name") : ONE_OF.test(fieldPathOf(path)) && "";
  return typeof name === "string" ? JSON.stringify([declaredAt.slice(0, -1), name]) : undefined;
}
