import type { Judged, Verdict } from "../../drift/judge/verdict";
import { groupBy, remembered } from "../../kube/lookup";
import { field, listAt, valueAt, type Fields, type Location } from "../../kube/object";
import type { ItemStep, Path } from "../../kube/path";
import type { Redactor } from "../../secrets/redactor";
import { isAddressable, itemsAfter, predecessors } from "./lists";
import { withoutDefaults } from "./values";

/** One change to a declaration. It is masked, and each item on its path has a key. */
export type Edit = { path: Path } & (
  | { action: "add"; value: unknown; after?: ItemStep | "nothing" }
  | { action: "change" | "replace"; value: unknown }
  | { action: "remove" }
  | { action: "reorder"; names: unknown }
);

/** A place in the declaration, and the drift at it or below it. */
interface Place {
  declaredAt: Location;
  drift: Judged[];
}

const addedByPosition = remembered((siblings: readonly Judged[]) =>
  groupBy(
    siblings.filter(({ change }) => change === "added"),
    ({ liveAt }) => liveAt.at(-1),
  ),
);

/** The edits that make an object's drift part of its declaration. Nothing that the cluster put there comes along. */
export function editsFor(verdict: Verdict, redactor: Redactor): Edit[] {
  const { declared, live, drift, pending, explained } = verdict;
  const ofList = groupBy([...drift, ...pending, ...explained], ({ change, declaredAt }) =>
    JSON.stringify(change === "reordered" ? declaredAt : declaredAt.slice(0, -1)),
  );

  /** As a value that was removed, it is masked only where it is secret. */
  const shown = (value: unknown, declaredAt: Location): unknown =>
    redactor.sides({ change: "removed", declaredAt, atomicFrom: Infinity, declared: value }).declared;

  const shownKey = (key: Fields, declaredAt: Location): Fields =>
    Object.fromEntries(Object.entries(key).map(([name, value]) => [name, shown(value, [...declaredAt, name])]));

  const shownName = (name: string, declaredAt: Location): string =>
    valueAt(declared, [...declaredAt, name]) === undefined ? redactor.text(name) : name;

  const liveValue = (judged: Judged): unknown => redactor.sides({ ...judged, live: withoutDefaults(judged) }).live;

  /** An edit inside an item that admission injected can only be declared with the whole item. */
  function itemAround(judged: Judged, depth: number): Judged {
    const [declaredAt, liveAt] = [judged.declaredAt.slice(0, depth), judged.liveAt.slice(0, depth)];
    const siblings = ofList.get(JSON.stringify(declaredAt.slice(0, -1))) ?? [];
    return addedByPosition(siblings).get(liveAt.at(-1))?.[0] ?? judged;
  }

  function ownChange({ declaredAt, drift }: Place): Judged | undefined {
    const [first] = drift;
    if (first && declaredAt.at(-1) === -1)
      return first.declaredAt.length === declaredAt.length ? first : itemAround(first, declaredAt.length);
    return drift.find((it) => it.declaredAt.length === declaredAt.length && it.change !== "reordered");
  }

  /** The places one step down that have drift. Added items are told apart by their live positions. */
  function inside({ declaredAt, drift }: Place): Place[] {
    const depth = declaredAt.length;
    const groups = groupBy(
      drift.filter((it) => it.declaredAt.length > depth),
      (it) => (it.declaredAt[depth] === -1 ? `+${it.liveAt[depth]}` : `=${it.declaredAt[depth]}`),
    );
    return [...groups.values()].map((group) => ({ declaredAt: group[0].declaredAt.slice(0, depth + 1), drift: group }));
  }

  function listAtPlace({ declaredAt, drift }: Place) {
    const depth = declaredAt.length;
    const [first] = drift;
    if (!first || typeof first.declaredAt[depth] === "string") return undefined;
    return {
      depth,
      drift,
      declared: listAt(declared, ...declaredAt),
      live: listAt(live, ...first.liveAt.slice(0, depth)),
      differences: ofList.get(JSON.stringify(declaredAt)) ?? [],
    };
  }

  /** The whole value that the place is to have. Undefined if it is to go. */
  function newValue(place: Place): unknown {
    const { declaredAt } = place;
    const own = ownChange(place);
    if (own) return own.change === "removed" ? undefined : liveValue(own);
    const old = valueAt(declared, declaredAt);
    if (place.drift.length === 0) return shown(old, declaredAt);
    const changed = inside(place);
    const byStep = new Map(changed.map((it) => [it.declaredAt.at(-1), it]));
    const at = (step: string | number): unknown =>
      newValue(byStep.get(step) ?? { declaredAt: [...declaredAt, step], drift: [] });
    const list = listAtPlace(place);
    if (list) {
      const added = changed.flatMap((it) => (it.declaredAt.at(-1) === -1 && ownChange(it)) || []);
      const items = itemsAfter(list, added).map((item) => (typeof item === "number" ? at(item) : liveValue(item)));
      return items.filter((item) => item !== undefined);
    }
    const names = new Set([...Object.keys(old ?? {}), ...[...byStep.keys()].map(String)]);
    const fields = [...names].map((name) => [shownName(name, declaredAt), at(name)]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  }

  function editsAt(place: Place, path: Path, after?: ItemStep | "nothing"): Edit[] {
    const { declaredAt } = place;
    const own = ownChange(place);
    if (own?.change === "removed") return [{ path, action: "remove" }];
    if (own?.change === "added") return [{ path, action: "add", value: liveValue(own), after }];
    if (own) return [{ path, action: "change", value: liveValue(own) }];

    const list = listAtPlace(place);
    if (!list)
      return inside(place).flatMap((it) => editsAt(it, [...path, shownName(String(it.declaredAt.at(-1)), declaredAt)]));
    if (!isAddressable(list)) {
      const action = valueAt(declared, declaredAt) == null ? "add" : "replace";
      return [{ path, action, value: newValue(place) }];
    }
    const stepTo = (index: number, key: Fields, at: Location): ItemStep => ({
      index,
      key: shownKey(key, at),
      item: undefined,
    });
    const before = predecessors(list);
    const edits = inside(place).flatMap((it) => {
      const { index, key = {} } = it.drift[0]?.path[list.depth] as ItemStep;
      const previous = before[index];
      const names = Object.keys(key);
      const previousKey = Object.fromEntries(names.map((name) => [name, field(list.live[previous ?? -1], name)]));
      const after = previous === undefined ? "nothing" : stepTo(previous, previousKey, declaredAt);
      return editsAt(it, [...path, stepTo(index, key, it.declaredAt)], list.declared.length > 0 ? after : undefined);
    });
    const reordered = place.drift.find((it) => it.declaredAt.length === list.depth);
    return reordered ? [{ path, action: "reorder", names: redactor.sides(reordered).live }, ...edits] : edits;
  }

  return editsAt({ declaredAt: [], drift }, []);
}
