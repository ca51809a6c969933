import type { KubeObject, Location } from "../kube/object";
import type { Path } from "../kube/path";
import type { Schema } from "../kube/schema";
import type { Difference } from "./compare/compare";
import { rememberedByPlace, type Place } from "./same-place";
import { StateComparison, type LastDeployment } from "./state-comparison";
import type { FingerprintMatch } from "./stored/fingerprint";

/**
 * Whether the declaration at a place is what was last deployed.
 * - `same`: the stored inputs say so.
 * - `recorded`: they have a live value there, and the fingerprint says so.
 */
export type Past = "same" | "recorded" | "changed" | "unknown";

export interface History {
  (location: Location, path: Path): Past;
  /** For a program: where it differs from the stored inputs. */
  differences?: readonly Difference[];
  /** For a program: what its fingerprint says of it as a whole, secrets apart. Undefined without one. */
  asAWhole?: ReturnType<FingerprintMatch>;
  /** For a program: whether someone else had written this place by the time the object was stored. */
  wasForeign?(place: Place): boolean;
  /** For a program: whether the place still has the value of the tool that deployed the object before its import. */
  isAsImported?(place: Place): boolean;
}

export const NO_HISTORY: History = () => "unknown";
export const ALL_DEPLOYED: History = () => "same";

export function isUnchanged(past: Past): boolean {
  return past === "same" || past === "recorded";
}

/** The first that applies decides. If none does, the past is unknown. */
const RULES: [name: string, past: Past, applies: (state: StateComparison, place: Place) => boolean][] = [
  [
    "an update that the state missed may have removed it",
    "changed",
    (state, place) =>
      state.missedUpdateSays !== undefined &&
      state.isMissingFrom("live", place) &&
      !state.isMissingFrom("outputs", place) &&
      state.missedUpdateSays(place.declaredAt) !== "same",
  ],
  [
    "a refresh may have cut an item that Pulumi wrote out of the stored inputs",
    "unknown",
    (state, place) =>
      state.at("inputs", place).length === 0 &&
      state.at("outputs", place).some((it) => isExtraInChangedList(it, state)) &&
      !state.wasForeign(place),
  ],
  ["the stored inputs agree", "same", (state, place) => state.at("inputs", place).length === 0],
  ["the fingerprint agrees", "recorded", (state, place) => fingerprintAt(state, place) === "same"],
  ["the fingerprint disagrees", "changed", (state, place) => fingerprintAt(state, place) === "changed"],
  [
    "there is no fingerprint, and the stored object agrees",
    "recorded",
    (state, place) => !state.fingerprintSays && state.at("outputs", place).length === 0,
  ],
  [
    "an update kept an edit of a secret",
    "recorded",
    (state, place) =>
      state.fingerprintSays !== undefined &&
      state.at("inputs", place).every((it) => state.isSecret(it)) &&
      (state.wasForeign(place) || state.isMissingFrom("outputs", place)) &&
      state.at("inputs", place).every(state.isSealed),
  ],
  ["it is as its former deployer left it for the import", "changed", (state, place) => state.isAsImported(place)],
  [
    "the stored inputs are no copy of an edit, nor of what is live",
    "changed",
    (state, place) => !state.wasForeign(place) && !state.isLiveAsStored(place),
  ],
];

/** What a program last said, as far as the state tells. */
export function historyOf(declared: KubeObject, live: KubeObject, schema: Schema, last: LastDeployment): History {
  const state = new StateComparison(declared, live, schema, last);
  const pastAt = rememberedByPlace((place) => RULES.find(([, , applies]) => applies(state, place))?.[1] ?? "unknown");
  const history: History = (declaredAt, path) => pastAt({ declaredAt, path });
  return Object.assign(history, {
    differences: state.differences.inputs(),
    asAWhole: state.fingerprintSays?.([]),
    wasForeign: state.wasForeign,
    isAsImported: (place: Place) => state.isAsImported(place),
  });
}

/** A fingerprint leaves secrets out, so it says nothing of them. */
function fingerprintAt(state: StateComparison, place: Place): ReturnType<FingerprintMatch> | undefined {
  const isSecret = state.at("inputs", place).some((it) => state.mayBeSecret(it));
  return isSecret ? undefined : state.fingerprintSays?.(place.declaredAt);
}

/** An item that the program lacks, in an atomic list that the program may have changed. */
function isExtraInChangedList({ declaredAt, atomicFrom }: Difference, { fingerprintSays }: StateComparison): boolean {
  const isExtra = declaredAt.at(-1) === -1 && atomicFrom !== Infinity;
  return isExtra && fingerprintSays !== undefined && fingerprintSays(declaredAt.slice(0, -1)) !== "same";
}
