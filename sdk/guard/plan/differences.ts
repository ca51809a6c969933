import type { Difference } from "../../drift/compare/compare";
import { isUnchanged, type Past } from "../../drift/history";
import { ruleCovering, rulesFromIgnoreChanges } from "../../drift/ignore-rules";
import { certainDrift, Judged, type Verdict } from "../../drift/judge/verdict";
import { rememberedByPlace, samePlaceFinder } from "../../drift/same-place";
import { isSecretData } from "../../kube/kinds";
import { LocationIndex } from "../../kube/location-index";
import { overlapsAny, isWithin } from "../../kube/locations";
import { groupBy, once } from "../../kube/lookup";
import { field, type Location } from "../../kube/object";
import { startsWith } from "../../kube/path";
import { placesIn } from "../../kube/path-pattern";
import { unknownLocations } from "../../kube/unknown";
import { seenInState } from "../provider/diff";
import { anchorOf } from "../provider/ignore-changes";
import type { Situation } from "./situation";

/** An object's differences, by what this run does about each. */
export interface Sorted {
  /** Drift that the run repairs. */
  undone: Judged<"drift">[];
  /** What must outlast the run: the cluster's work, ignored edits, and drift that stays. */
  kept: Judged[];
  /** Edits that would stay, but that the program's value is deployed over, since it has changed there or may have. */
  overruled: Judged[];
  /** All that the run deploys, those included. */
  changes: (Difference | Judged)[];
  /** Where a preview does not know the program's value yet. */
  unknowns: Location[];
  /** The places of the changes and of unknown values. None of them is ever ignored. */
  changing: Location[];
}

export function sortDifferences(situation: Situation): Sorted {
  const { program, stored, verdict, history, settings } = situation;
  const pastOf = ({ declaredAt, path }: Difference): Past => history(declaredAt, path);
  const usersRules = rulesFromIgnoreChanges(program.ignoreChanges);
  const isUsersToIgnore = (difference: Difference): boolean => ruleCovering(usersRules, difference, []) !== undefined;

  const repairs = situation.object === "there" && settings.mode !== "warn";
  const drift = certainDrift(verdict);
  const undone = repairs ? drift.filter(({ unrepairable }) => !unrepairable) : [];
  const staying = [...verdict.explained, ...without(drift, undone)];
  const edits = staying.filter((judged) => isEdit(judged) && !isUsersToIgnore(judged));
  const yielding = edits.filter((edit) => yieldsToProgram(edit, situation));

  const isJudged = judgedPlaces(verdict);
  // A live object that already has the new value shows no difference, but the state must still get it.
  const inStateOnly = (history.differences ?? []).filter((difference) => {
    const past = pastOf(difference);
    const isUnjudged = past === "unknown" && !isJudged(difference);
    return (past === "changed" || isUnjudged) && !isUsersToIgnore(difference);
  });
  const possible = [
    ...verdict.pending.filter((each) => each.certain || !isUnchanged(pastOf(each))),
    ...verdict.drift.filter(({ maybePending }) => maybePending),
    ...inStateOnly,
  ];
  // What cannot be told from a respelling is a change only if the provider would take it for one.
  const seen = once(() => seenInState(stored, program.declared).map(({ at }) => at));
  const counts = (change: Difference | Judged): boolean =>
    ("certain" in change && change.certain) ||
    pastOf(change) === "changed" ||
    overlapsAny(anchorOf(change.declaredAt), seen());
  const programs = possible.filter(counts);
  const overruled = edits.length > 0 ? overruledAmong(edits, yielding, programs) : [];
  const changes = [...programs, ...overruled];

  const usersPlaces = usersRules.flatMap(({ pattern }) => placesIn(program.declared, pattern));
  const unknowns = unknownLocations(program.declared).filter((place) => !isWithin(place, usersPlaces));
  const kept = without(staying, overruled);
  return { undone, kept, overruled, changes, unknowns, changing: [...changes.map(placeOf), ...unknowns] };
}

export function isEdit(judged: Judged): boolean {
  return judged.is === "drift" || (judged.is === "explained" && judged.cause === "rule");
}

/** Tells whether a verdict has a difference at a place. The items of a list without keys are all at one. */
export function judgedPlaces({ drift, pending, explained }: Verdict): (place: Difference) => boolean {
  const find = once(() => samePlaceFinder([...drift, ...pending, ...explained]));
  return rememberedByPlace((place) => find()(place).length > 0);
}

export function without<Item>(items: readonly Item[], others: readonly unknown[]): Item[] {
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}

/** The edits that yield to the program, and those that cannot stay beside them or beside the program's changes. */
function overruledAmong(edits: Judged[], yielding: Judged[], programs: Difference[]): Judged[] {
  const yields = new Set(yielding);
  const places = new LocationIndex(yielding, ({ declaredAt }) => declaredAt);
  // Half of an edit to such a value is what neither the person nor the program wanted.
  const isInOneAtomicValue = ({ declaredAt, atomicFrom }: Difference): boolean =>
    atomicFrom !== Infinity && places.hasWithin(declaredAt.slice(0, atomicFrom));
  const byName = groupBy([...programs, ...yielding], ({ declared }) => field(declared, "name"));
  const losesName = (edit: Difference): boolean => {
    const name = field(edit.live, "name");
    return name !== undefined && (byName.get(name) ?? []).some((change) => takesNameOf(change, edit));
  };
  return edits.filter((edit) => yields.has(edit) || isInOneAtomicValue(edit) || losesName(edit));
}

/** An edit of a port's number makes another item of it. The server refuses the program's item of that name beside it. */
function takesNameOf(change: Difference, edit: Difference): boolean {
  const isBeside = change.change === "removed" && startsWith(change.declaredAt, edit.declaredAt.slice(0, -1));
  return isBeside && edit.declaredAt.at(-1) === -1;
}

/** Whether the program's value is deployed over an edit that an ignore rule or the mode would keep. */
function yieldsToProgram(judged: Judged, { history, verdict }: Situation): boolean {
  const past = history(judged.declaredAt, judged.path);
  if (past !== "unknown") return past === "changed";
  // Where it cannot be told, the program wins, unless that could delete data or an addition that was never its own.
  const mayHaveBeenDeclared = history.asAWhole === "changed" && !isSecretData(verdict.live, judged.declaredAt);
  const isOthersAddition = judged.change === "added" && history.wasForeign?.(judged) && !mayHaveBeenDeclared;
  return !isOthersAddition && !(judged.is === "drift" && judged.unrepairable && judged.spared !== "controller");
}

/** The overruled edits, without the missing fields, which are more often ones that the program has just added. */
export function overruledEdits({ overruled }: Sorted): Judged[] {
  return overruled.filter(({ change }) => change !== "removed");
}

/** Where a difference is in the inputs. Pulumi names items by position, so a list that gains or loses one changes whole. */
function placeOf({ change, declaredAt, liveAt }: Difference): Location {
  const shifted = declaredAt.findIndex(
    (step, depth) =>
      typeof step === "number" && (step !== liveAt[depth] || (change === "removed" && depth === declaredAt.length - 1)),
  );
  return shifted < 0 ? declaredAt : declaredAt.slice(0, shifted);
}

/** The places that may set off the user's `replaceOnChanges`. An edit that is overruled only in doubt is patched. */
export function changingForSure({ history }: Situation, { changes, overruled, unknowns }: Sorted): Location[] {
  const edits = new Set<Difference>(overruled);
  const isInDoubt = (change: Difference): boolean =>
    edits.has(change) && history(change.declaredAt, change.path) !== "changed";
  return [...changes.filter((change) => !isInDoubt(change) || change.change === "removed").map(placeOf), ...unknowns];
}

/** The same, with some changes left to the hook, which makes them behind the provider's back. */
export function withoutChanges(sorted: Sorted, made: readonly Difference[]): Sorted {
  if (made.length === 0) return sorted;
  const madeAt = samePlaceFinder(made);
  const isMade = (change: Difference): boolean => change.change === "changed" && madeAt(change).length > 0;
  const changes = sorted.changes.filter((change) => !isMade(change));
  return { ...sorted, changes, changing: [...changes.map(placeOf), ...sorted.unknowns] };
}
