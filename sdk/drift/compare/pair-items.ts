import { field, isFields, isSameValue } from "../../kube/object";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";
import { hasUnknownIdentity, keyOf, NAMING_FIELDS } from "./list-items";

/**
 * For each declared item, the position of its live counterpart.
 * @param agree whether a declared and a live item, by position, mean the same
 */
export function pairItems(
  declared: readonly unknown[],
  live: readonly unknown[],
  list: Schema,
  agree: (declaredIndex: number, liveIndex: number) => boolean,
): (number | undefined)[] {
  const partners = declared.map((): number | undefined => undefined);
  if (declared.length === 0 || live.length === 0) return partners;
  const taken = new Set<number>();
  // Looks from the last partner onwards first, so that repeated items keep their order.
  const pairBy = (score: (declaredIndex: number, liveIndex: number) => number, enough: number): void => {
    let start = 0;
    declared.forEach((item, index) => {
      let best = 0;
      if (partners[index] === undefined && !hasUnknownIdentity(item, list)) {
        for (let offset = 0; offset < live.length && best < enough; offset++) {
          const candidate = (start + offset) % live.length;
          const points = taken.has(candidate) ? 0 : score(index, candidate);
          if (points > best) [best, partners[index]] = [points, candidate];
        }
      }
      const partner = partners[index];
      if (partner === undefined) return;
      taken.add(partner);
      start = partner + 1;
    });
  };

  if (list.listKeys) {
    const [declaredKeys, liveKeys] = [declared, live].map((items) =>
      items.map((item) => JSON.stringify(keyOf(item, list))),
    );
    pairBy((d, l) => Number(declaredKeys?.[d] === liveKeys?.[l]), 1);
    return partners;
  }
  pairBy((d, l) => Number(isSameValue(declared[d], live[l])), 1);
  pairBy((d, l) => Number(!namedApart(declared[d], live[l]) && agree(d, l)), 1);
  if (!list.isSet) pairBy((d, l) => likeness(declared[d], live[l], d === l), Infinity);
  return partners;
}

function namedApart(declared: unknown, live: unknown): boolean {
  // The server drops an empty name.
  return NAMING_FIELDS.some(
    (name) => field(declared, name) !== UNKNOWN && (field(declared, name) ?? "") !== (field(live, name) ?? ""),
  );
}

/** Above zero when one item may be an edit of the other. */
function likeness(declared: unknown, live: unknown, samePosition: boolean): number {
  if (namedApart(declared, live)) return 0;
  const fields = isFields(declared) ? Object.entries(declared) : [];
  return fields.filter(([name, value]) => isSameValue(value, field(live, name))).length + (samePosition ? 0.5 : 0);
}
