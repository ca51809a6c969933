import { isDeepStrictEqual } from "node:util";
import { isInDeclaredAtomicValue } from "../../drift/compare/compare";
import type { FieldManager } from "../../drift/field-managers";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { declaredValueOf } from "../../drift/stored/declared-values";
import { isCrd, isPod, isSecretData } from "../../kube/kinds";
import { LocationIndex } from "../../kube/location-index";
import { before, outermost, overlapsAny, isWithin } from "../../kube/locations";
import { remembered } from "../../kube/lookup";
import { ownedPathOf } from "../../kube/managed-fields";
import { isFields, withValueAt, type KubeObject, type Location } from "../../kube/object";
import { seenAfterRefresh, seenInState, type Seen } from "../provider/diff";
import { anchorOf, ignorablePaths, isUnignorable } from "../provider/ignore-changes";
import { providerReplacesAt } from "../provider/replacements";
import type { LiveValue, Plan, Situation } from "./situation";

// How a plan keeps the provider from seeing, or undoing, a difference that is none of its business. It ignores the
// place, or else sends the live value.

export type Holding = Required<Pick<Plan, "ignored" | "liveValues" | "declaredValues">>;

/** What the provider would take for changes in these inputs, with and without a refresh. */
export function seenBy({ program, stored, verdict, object }: Situation, annotations: Record<string, string>) {
  const merged = { ...program.declared.metadata.annotations, ...annotations };
  const inputs: KubeObject =
    Object.keys(annotations).length > 0
      ? withValueAt(program.declared, ["metadata", "annotations"], merged)
      : program.declared;
  const inState = seenInState(stored, inputs);
  const afterRefresh = object === "there" ? seenAfterRefresh(stored, verdict.live, inputs) : inState;
  return { inState, afterRefresh };
}

/** Whether the provider's write of the program's inputs would undo a difference. */
export function isAtRisk(judged: Judged, { verdict }: Situation): boolean {
  if (judged.equivalence || (judged.is === "explained" && judged.cause === "bookkeeping")) return false;
  if (judged.change !== "added" || isInDeclaredAtomicValue(judged, verdict.declared)) return true;
  // An apply leaves what others own. The provider updates a CRD with a PUT, which keeps only what it is given.
  return isCrd(verdict.live) || isAppliedToPod(judged, verdict);
}

/** The provider applies the live value of an ignored field, and so comes to own what admission put into a Pod. */
function isAppliedToPod(judged: Judged, { live, managers }: Verdict): boolean {
  const hasApplied = ({ role, entry }: FieldManager): boolean =>
    role === "deployer" && entry.operation === "Apply" && ownedPathOf(entry, judged) !== undefined;
  return isPod(live) && judged.declaredAt[0] === "spec" && managers.some(hasApplied);
}

export function isAdmissions(judged: Judged): boolean {
  return judged.is === "explained" && judged.cause === "admission";
}

/**
 * The maps in which `ignoreChanges` cannot hide a stored difference, so that the stored values must be sent instead.
 * Not inside lists, whose stored items may be other ones.
 */
export function mapsToCopy(inState: readonly Seen[]): Location[] {
  const places = inState.filter(({ at }) => isUnignorable(at) && at.every((step) => typeof step === "string"));
  return outermost(places.map(({ at }) => anchorOf(at)));
}

const indexOfSeen = remembered((seen: readonly Seen[]) => new LocationIndex(seen, ({ at }) => at));

/** Whether the provider sees the same in a map with and without a refresh, so that its stored values serve for both. */
export function isUpToDate(map: Location, { inState, afterRefresh }: ReturnType<typeof seenBy>): boolean {
  const within = (seen: readonly Seen[]) =>
    new Set(
      indexOfSeen(seen)
        .within(map)
        .map((each) => JSON.stringify(each)),
    );
  return isDeepStrictEqual(within(inState), within(afterRefresh));
}

/**
 * The `data` that has a key which `ignoreChanges` cannot hide, such as `api-key`, and only kept edits to hide. After a
 * repair in `up --refresh` the engine's inputs still have the edit, and ignoring `data` would replace the object for it.
 */
export function dataToCopy(
  { program }: Situation,
  seen: ReturnType<typeof seenBy>,
  kept: readonly Judged[],
): Location[] {
  const { data } = program.declared;
  const inData = seen.inState.filter(({ at }) => at[0] === "data" && at.length === 2);
  const hasSuchKey = isFields(data) && Object.keys(data).some((key) => isUnignorable([key]));
  const keptAt = kept.map(({ declaredAt }) => declaredAt);
  const areKept = inData.every(({ at }) => overlapsAny(at, keptAt));
  return hasSuchKey && inData.length > 0 && areKept && isUpToDate(["data"], seen) ? [["data"]] : [];
}

/**
 * The empty values that the server drops and that `ignoreChanges` cannot hide, such as `nullable: false` on a CRD's
 * property `on-call`. They mean nothing, so they can be left out of the inputs, also inside a list.
 */
export function valuesToOmit(inState: readonly Seen[], kept: readonly Judged[]): Seen[] {
  const dropped = kept.filter(({ change, equivalence }) => change === "removed" && equivalence);
  const places = new Set(dropped.map(({ declaredAt }) => JSON.stringify(declaredAt)));
  return inState.filter(({ at, value }) => value === undefined && isUnignorable(at) && places.has(JSON.stringify(at)));
}

export function asLiveValue({ at, value }: Seen): LiveValue {
  return { change: "changed", live: value, path: at.map(String), declaredAt: at, liveAt: at };
}

export function holding(
  { program }: Situation,
  places: readonly Location[],
  liveValues: readonly LiveValue[],
  kept: readonly Judged[],
): Holding {
  const { declared, secrets } = program;
  const ignored = ignorablePaths(declared, places);
  const sent = liveValues.filter(({ declaredAt }) => !isWithin(declaredAt, ignored));
  // Positions in a list may not be the program's by then, so a list is noted whole.
  const noted = outermost(
    [...ignored, ...sent.map(({ declaredAt }) => declaredAt)].map((at) =>
      before(at, (step) => typeof step === "number"),
    ),
  ).filter((at) => !(isSecretData(declared, at) && at[0] === "stringData"));
  const edits = kept.filter((judged) => !judged.equivalence && !isAdmissions(judged)).map((it) => it.declaredAt);
  return {
    ignored,
    liveValues: sent,
    declaredValues: noted.map((at) => declaredValueOf(declared, at, secrets, edits)),
  };
}

/** The places where a write with this holding puts live values into the stored inputs. */
export function heldPlaces({ ignored, liveValues }: Holding): Location[] {
  return [...ignored, ...liveValues.map(({ declaredAt }) => declaredAt)];
}

/** Whether the provider answers a difference here by replacing the object. It never replaces a patch's. */
export function isReplacedAt({ program, settings }: Situation, at: Location): boolean {
  return !program.partial && providerReplacesAt(program.declared, at, settings.mutableKinds);
}
