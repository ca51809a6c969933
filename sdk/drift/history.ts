import { isDeepStrictEqual } from "node:util";
import { indexOfLocations, LocationIndex } from "../kube/location-index";
import { computedIn, once, remembered } from "../kube/lookup";
import { field, valueAt, type KubeObject, type Location } from "../kube/object";
import type { Path } from "../kube/path";
import type { Schema } from "../kube/schema";
import { compare, type Difference } from "./compare/compare";
import { creatorOf } from "./creation/creator";
import { normalize } from "./declaration";
import { isForeign, ownersOf } from "./field-managers";
import { keyOfPlace, samePlaceFinder, type Place } from "./same-place";
import {
  fingerprintOf,
  hashesIn,
  matchFingerprint,
  revisionOf,
  sealOf,
  type FingerprintMatch,
} from "./stored/fingerprint";
import { isOn, programsPart, storedFingerprint, storedManagers, type StoredObject } from "./stored/resource";

export { isSamePlace } from "./same-place";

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
}

export const NO_HISTORY: History = () => "unknown";
export const ALL_DEPLOYED: History = () => "same";

export function isUnchanged(past: Past): boolean {
  return past === "same" || past === "recorded";
}

/** A program's resource, and what the state has of it. */
export interface LastDeployment {
  stored: StoredObject;
  /** The program's object as its fingerprint is taken, and the places that this leaves out. */
  fingerprinted: { declared: KubeObject; secrets: readonly Location[]; ignoreChanges: readonly string[] };
}

/** What a program last said, as far as the state tells. */
export function historyOf(declared: KubeObject, live: KubeObject, schema: Schema, last: LastDeployment): History {
  const { stored, fingerprinted } = last;
  const { secrets } = fingerprinted;
  const annotation = storedFingerprint(stored);
  // The provider stores its inputs even when the server refuses them. The object then has the fingerprint before.
  const isWritten = isOn(stored.outputs, annotation) || isOn(live, annotation);
  const onObject = annotation && stored.outputs.metadata.annotations?.[annotation.key];
  const fingerprint = isWritten ? annotation?.value : onObject;
  const match = matchFingerprint(fingerprint, fingerprinted.declared, secrets, fingerprinted.ignoreChanges);

  const inOutputs = once(() => compare(declared, stored.outputs, schema).filter(isReal));
  const inLive = once(() => compare(declared, live, schema).filter(isReal));
  const outputsIndex = once(() => new LocationIndex(inOutputs(), ({ declaredAt }) => declaredAt));
  // A refresh cuts the stored lists by position, so a sidecar in front pushes the declared item out of the inputs.
  const withPushedOut = (difference: Difference): Difference[] => {
    const { change, declaredAt } = difference;
    const isKeyed = schema.isKnown ? difference.atomicFrom === Infinity : field(difference.declared, "name") != null;
    if (change !== "removed" || typeof declaredAt.at(-1) !== "number" || !isKeyed) return [difference];
    const isInOutputs = outputsIndex()
      .around(declaredAt)
      .every((it) => it.change === "reordered");
    return isInOutputs ? outputsIndex().within(declaredAt) : [difference];
  };
  const inInputs = compare(declared, programsPart(normalize(stored.inputs, []).declared, declared), schema);
  const differences = [
    ...inInputs.filter(isReal).flatMap(withPushedOut),
    ...(isWritten ? [] : inOutputs().filter(({ change }) => change !== "added")),
  ];
  const finderFor = remembered(samePlaceFinder<Difference>);
  const at = (list: readonly Difference[], place: Place): Difference[] =>
    list.length > 0 ? finderFor(list)(place) : [];

  const hasSecret = ({ declaredAt }: Difference): boolean => indexOfLocations(secrets).hasOverlapping(declaredAt);
  const goneSecrets = once(() => {
    const gone = differences.filter((it) => it.change === "removed" && hasSecret(it));
    return new LocationIndex(gone, ({ declaredAt }) => declaredAt);
  });
  // An item whose name is secret shows a change as one item that is gone and another that is new.
  const hidesSecret = (difference: Difference): boolean =>
    hasSecret(difference) ||
    (difference.declaredAt.at(-1) === -1 && goneSecrets().hasWithin(difference.declaredAt.slice(0, -1)));
  // A seal is slow to make, and can only be among the hashes that the program's own fingerprint lacks.
  const mayBeSeals = once(() => {
    const own = hashesIn(fingerprintOf(fingerprinted.declared, secrets, fingerprinted.ignoreChanges));
    return new Set([...hashesIn(fingerprint)].filter((hash) => !own.has(hash)));
  });
  const isSealed = remembered(
    ({ declaredAt, live: kept }: Difference) =>
      mayBeSeals().size > 0 &&
      mayBeSeals().has(sealOf(valueAt(declared, declaredAt), kept, stored.outputs.metadata.uid ?? "")),
  );
  const managers = once(() => storedManagers(stored));
  const wasForeign = remembering((place) =>
    at(inOutputs(), place).some((it) => ownersOf(managers(), it).some(isForeign)),
  );
  // An import that needs no update leaves no fingerprint, and every field to the tool that deployed the object before.
  const formerDeployer = once(() =>
    !match && !stored.isImporting && managers().every(isForeign) ? creatorOf(stored.outputs, managers()) : undefined,
  );
  const isFormerDeployers = (difference: Difference): boolean => {
    const owners = difference.change === "changed" ? ownersOf(managers(), difference) : [];
    return owners.length > 0 && owners.every((owner) => owner === formerDeployer());
  };
  const values = (list: Difference[], place: Place): unknown[] => at(list, place).map((it) => it.live);

  const onLive = annotation && live.metadata.annotations?.[annotation.key];
  const missed =
    revisionOf(onLive) > revisionOf(annotation?.value)
      ? matchFingerprint(onLive, fingerprinted.declared, secrets, fingerprinted.ignoreChanges)
      : undefined;
  const isGone = (list: Difference[], place: Place): boolean =>
    at(list, place).some(({ change }) => change === "removed");

  const mayBeCutOff = ({ declaredAt, atomicFrom }: Difference): boolean =>
    match !== undefined &&
    declaredAt.at(-1) === -1 &&
    atomicFrom !== Infinity &&
    match(declaredAt.slice(0, -1)) !== "same";

  const rules: Record<string, (place: Place, stored: Difference[]) => Past | false> = {
    "an update that the state missed may have removed it": (place) =>
      missed !== undefined &&
      isGone(inLive(), place) &&
      !isGone(inOutputs(), place) &&
      missed(place.declaredAt) !== "same" &&
      "changed",
    "a refresh may have cut an item that Pulumi wrote out of the stored inputs": (place, found) =>
      found.length === 0 && at(inOutputs(), place).some(mayBeCutOff) && !wasForeign(place) && "unknown",
    "the stored inputs agree": (_, found) => found.length === 0 && "same",
    "the fingerprint tells": ({ declaredAt }, found) => {
      const answer = found.some(hidesSecret) ? undefined : match?.(declaredAt);
      return answer === "same" ? "recorded" : answer === "changed" && "changed";
    },
    "the stored object agrees": (place) => at(inOutputs(), place).length === 0 && !match && "recorded",
    "an update kept an edit of a secret": (place, found) =>
      match !== undefined &&
      found.every(hasSecret) &&
      (wasForeign(place) || isGone(inOutputs(), place)) &&
      found.every(isSealed) &&
      "recorded",
    "it is as its former deployer left it for the import": (place) =>
      formerDeployer() !== undefined &&
      at(inOutputs(), place).some(isFormerDeployers) &&
      isDeepStrictEqual(values(inOutputs(), place), values(inLive(), place)) &&
      "changed",
    "the stored inputs are no copy of an edit, nor of what is live": (place) =>
      !wasForeign(place) && !isDeepStrictEqual(values(inOutputs(), place), values(inLive(), place)) && "changed",
  };

  const pastAt = remembering((place): Past => {
    const found = at(differences, place);
    for (const rule of Object.values(rules)) {
      const past = rule(place, found);
      if (past) return past;
    }
    return "unknown";
  });
  const history: History = (declaredAt, path) => pastAt({ declaredAt, path });
  return Object.assign(history, { differences, asAWhole: match?.([]), wasForeign });
}

function isReal({ equivalence }: Difference): boolean {
  return equivalence === undefined;
}

function remembering<Answer>(answer: (place: Place) => Answer): (place: Place) => Answer {
  const answers = new Map<string, Answer>();
  return (place) => computedIn(answers, keyOfPlace(place), () => answer(place));
}
