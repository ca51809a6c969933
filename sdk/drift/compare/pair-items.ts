import { identityOf, once } from "../../kube/lookup";
import { field, isFields, isSameValue } from "../../kube/object";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";
import { Candidates } from "./candidates";
import { hasUnknownIdentity, keyOf, NAMING_FIELDS } from "./list-items";
import { traitsOf } from "./traits";

/** Whether a declared and a live item, by position, mean the same. */
type Agree = (declaredIndex: number, liveIndex: number) => boolean;

/** Up to this length a list is searched without an index. */
const SHORT_LIST = 4;
/** Of the live items that share one value with an edited item, the nearest so many are considered. */
const MOST_LOOKALIKES = 100;

/** For each declared item, the position of its live counterpart. */
export function pairItems(
  declared: readonly unknown[],
  live: readonly unknown[],
  list: Schema,
  agree: Agree,
): (number | undefined)[] {
  if (declared.length === 0 || live.length === 0) return declared.map(() => undefined);
  const pairing = new Pairing(declared, live, list);
  if (list.listKeys) {
    pairing.pairEqual((item) => keyOf(item, list));
  } else {
    pairing.pairEqual((item) => item);
    pairing.pairAgreeing(agree);
    if (!list.isSet) pairing.pairAlike();
  }
  return pairing.partners;
}

/** Each pass looks from the last partner onwards first, so that repeated items keep their order. */
class Pairing {
  readonly partners: (number | undefined)[];
  private readonly taken: boolean[];
  private start = 0;

  constructor(
    private readonly declared: readonly unknown[],
    private readonly live: readonly unknown[],
    private readonly list: Schema,
  ) {
    this.partners = declared.map(() => undefined);
    this.taken = live.map(() => false);
  }

  pairEqual(partOf: (item: unknown) => unknown): void {
    const index = once(() => Candidates.byTrait(this.taken, (l) => [identityOf(partOf(this.live[l]))]));
    this.pass((item) => {
      const part = partOf(item);
      const isEqual = (l: number): boolean => isSameValue(part, partOf(this.live[l]));
      return this.first(isEqual, () => index().get(identityOf(part))?.find(this.start, isEqual));
    });
  }

  pairAgreeing(agree: Agree): void {
    const { items } = this.list;
    const index = once(() => Candidates.byTrait(this.taken, (l) => ["", ...traitsOf(this.live[l], items)]));
    const inVain = new Set<string>();
    this.pass((item, d) => {
      const agrees = (l: number): boolean => !namedApart(item, this.live[l]) && agree(d, l);
      return this.first(agrees, () => {
        const needed = ["", ...traitsOf(item, items)].map((trait) => index().get(trait));
        if (!needed.every((each) => each !== undefined) || inVain.has(identityOf(item))) return undefined;
        const [rarest, ...others] = needed.sort((a, b) => a.size - b.size);
        const partner = rarest?.find(this.start, (l) => others.every((each) => each.has(l)) && agrees(l));
        if (partner === undefined) inVain.add(identityOf(item));
        return partner;
      });
    });
  }

  /** What is left may be edits. Each takes the item that it is most like, and of several the next. */
  pairAlike(): void {
    const { live, taken } = this;
    const all = once(() => new Candidates([...live.keys()], taken));
    const index = once(() => Candidates.byTrait(taken, (l) => namedFieldsOf(live[l])));
    const distance = (l: number): number => (l - this.start + live.length) % live.length;
    this.pass((item, d) => {
      let [best, partner] = [0, -1];
      const consider = (l: number): void => {
        const points = likeness(item, live[l], d === l);
        if (points > best || (points === best && points > 0 && distance(l) < distance(partner)))
          [best, partner] = [points, l];
      };
      /** @param most the points that one of them can have, unless it has been considered */
      const search = (candidates: Candidates, most: number): void => {
        let left = MOST_LOOKALIKES;
        candidates.find(this.start, (l) => {
          consider(l);
          return --left === 0 || (best >= most && distance(l) >= distance(partner));
        });
      };
      if (taken[d] === false) consider(d);
      if (live.length <= SHORT_LIST || isVague(item)) {
        search(all(), Infinity);
      } else {
        const sharing = namedFieldsOf(item).flatMap((trait) => index().get(trait) ?? []);
        const open = sharing.filter(({ isUsedUp }) => !isUsedUp).sort((a, b) => a.size - b.size);
        open.forEach((candidates, rank) => best <= open.length - rank && search(candidates, open.length - rank));
      }
      return partner < 0 ? undefined : partner;
    });
  }

  private pass(partnerFor: (item: unknown, index: number) => number | undefined): void {
    this.start = 0;
    this.declared.forEach((item, index) => {
      const partner =
        this.partners[index] ?? (hasUnknownIdentity(item, this.list) ? undefined : partnerFor(item, index));
      if (partner === undefined) return;
      this.partners[index] = partner;
      this.taken[partner] = true;
      this.start = (partner + 1) % this.live.length;
    });
  }

  /** The first free item that passes a test. That is nearly always the next, and then no index is made. */
  private first(test: (position: number) => boolean, byIndex: () => number | undefined): number | undefined {
    const { length } = this.live;
    for (let offset = 0; offset < (length > SHORT_LIST ? 1 : length); offset++) {
      const position = (this.start + offset) % length;
      if (!this.taken[position] && test(position)) return position;
    }
    return length > SHORT_LIST ? byIndex() : undefined;
  }
}

/** Each field with its value, under the item's name. Two items are as alike as the number of these that they share. */
function namedFieldsOf(item: unknown): string[] {
  const name = identityOf(NAMING_FIELDS.map((each) => field(item, each) ?? ""));
  return Object.entries(isFields(item) ? item : {}).map((entry) => name + identityOf(entry));
}

/** Whether an item may be like one with another name, or without one of its fields. */
function isVague(item: unknown): boolean {
  const hasUnknownName = NAMING_FIELDS.some((name) => field(item, name) === UNKNOWN);
  return hasUnknownName || (isFields(item) && Object.values(item).includes(undefined));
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
