import type { Checked } from "../../check/checker";
import { formatImageChanges } from "../../drift/declaration";
import { isOutsider, ownersOf } from "../../drift/field-managers";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { isImageChange, isImmutable } from "../../drift/known/immutable";
import type { Mode } from "../../drift/settings";
import { MARKS, PATCH_FORCE } from "../../drift/stored/annotations";
import { isPod } from "../../kube/kinds";
import { textAt, valueAt, type Location } from "../../kube/object";
import { formatLocation, startsWith } from "../../kube/path";
import type { Subject } from "../resource";
import { shortHash, type Marking } from "./annotations";
import { anchorOf, planHolds, providerReplacesAt } from "./ignore-changes";
import type { Step } from "./registration";

export interface Findings extends Checked {
  verdict: Verdict;
}

export interface Intent {
  mode: Mode;
  /** The drift can be repaired only by a new object. */
  replace: boolean;
  /** Image changes that the hook makes in place. */
  inPlace: readonly Judged<"pending">[];
}

/** Flags in the token, for what later runs must know of the stack's stored inputs. */
const ADOPTED = "adopted";
const RESTORED = "restored";

/** The Pulumi step for an object that exists. */
export function planStep(subject: Subject, marking: Marking, { verdict, history }: Findings, intent: Intent): Step {
  const { live, drift, pending, writers } = verdict;
  const { mode, inPlace } = intent;
  const oldToken = textAt(live, "metadata", "annotations", marking.tokenKey) ?? "";
  const acted = mode === "warn" ? [] : drift.filter(({ unrepairable }) => !unrepairable);
  const token = (...flags: (string | false)[]): Record<string, string> => {
    // The same in a preview and its update, and yet new when an edit has also put an older token back.
    const { uid, generation, resourceVersion } = live.metadata;
    const edits = acted.map(({ liveAt, writer }) => [liveAt, writer?.entry.time]);
    const state = shortHash(JSON.stringify([oldToken, uid, generation ?? (isPod(live) ? 0 : resourceVersion), edits]));
    return { [marking.tokenKey]: [...flags.filter(Boolean), state].join("-") };
  };
  if (intent.replace) return replacement(marking, token("replace"));

  // A change to the program is certain only by the fingerprint, or where the provider is sure to see it too.
  const certain = pending.filter((judged) => judged.certain && (history !== undefined || judged.change !== "added"));
  const isStale = history?.([]) === "changed" && !subject.hasUnknowns && !ignoresAll(subject);
  const programChanged = certain.length > 0 || isStale;
  const immutable = isPod(live) && !subject.partial ? pending.filter((judged) => isImmutable(judged, live)) : [];
  const replaceOnChanges = [
    ...new Set(immutable.map(({ declaredAt }) => formatLocation(anchorOf(declaredAt).slice(0, 2)))),
  ];
  // Also when nothing is to be replaced: an interrupted replacement that is finished the other way round deletes the new object.
  const deleteBeforeReplace =
    (isPod(live) || oldToken.startsWith("replace-")) && !marking.autoNamed && !subject.partial;
  const replacedByProvider = (judged: Judged<"pending">): boolean =>
    isPod(live) &&
    !subject.partial &&
    (immutable.includes(judged) || (isImageChange(judged) && !inPlace.includes(judged)));
  // Held places would carry the old Pod's values into the new one.
  if (certain.some(replacedByProvider)) {
    const replacedByProgram = deleteBeforeReplace;
    return { marks: marking.stamp, heldMarks: [], replaceOnChanges, deleteBeforeReplace, replacedByProgram };
  }

  const writing = programChanged || acted.length > 0;
  const adopted =
    Boolean(subject.opts.import) || oldToken.includes(ADOPTED) || !writers.some(({ role }) => role === "deployer");
  // Whatever the provider does with a Pod, it may do. For any other kind the hook's patch must come first.
  const patched = [...(isPod(live) ? [] : acted.filter(({ maybePending }) => !maybePending)), ...inPlace];
  const unsure = (judged: Judged<"drift">): boolean =>
    judged.maybePending === true || (subject.partial && history === undefined);
  const { holds, overlays } = planHolds(verdict, {
    writing,
    adopted: adopted && !subject.partial,
    left: drift.filter((judged) => !acted.includes(judged) && !unsure(judged)),
    patched,
    visible: [...pending.filter((judged) => !inPlace.includes(judged)), ...drift.filter(unsure)],
  });
  if (!writing) {
    const restored =
      oldToken.includes(RESTORED) && pending.length === 0 && !subject.hasUnknowns ? replacingPlaces(verdict) : [];
    const isSettled = isPod(live) && history?.([]) === "same" && pending.length === 0 && !subject.hasUnknowns;
    const isOverlaid = (place: Location): boolean => overlays.some(({ declaredAt }) => startsWith(declaredAt, place));
    const settled = isSettled ? updatableParts(verdict).filter((place) => !isOverlaid(place)) : [];
    // A run that was cut short may have created the new Pod and not stored it. Creating it again must send the same token.
    const echoed = isPod(live) && history !== undefined && /^(replace|create)-/.test(oldToken);
    return {
      marks: { ...marking.stamp, ...(echoed ? { [marking.tokenKey]: oldToken } : {}) },
      heldMarks: marking.keys.filter((key) => !echoed || key !== marking.tokenKey),
      holds: [...holds, ...restored, ...settled],
      overlays,
      replaceOnChanges,
      deleteBeforeReplace,
    };
  }

  const flags = [
    holds.some((hold) => providerReplacesAt(live, hold)) && ADOPTED,
    patched.some(({ change, declaredAt }) => change === "removed" && providerReplacesAt(live, declaredAt)) && RESTORED,
  ] as const;
  const images = inPlace.map(({ path, live: from, declared: to }) => ({
    container: textAt(path[2], "item", "name") ?? "",
    from: String(from),
    to: String(to),
  }));
  const marks = {
    ...marking.stamp,
    ...(acted.length > 0 || flags.some(Boolean) ? token(acted.length > 0 && "repair", ...flags) : {}),
    ...(needsForce(verdict, marking, acted) ? { [PATCH_FORCE]: "true" } : {}),
    ...(images.length > 0 ? { [MARKS.images]: formatImageChanges(images) } : {}),
  };
  return { marks, heldMarks: [], holds, overlays, replaceOnChanges, deleteBeforeReplace };
}

/** Such a resource deploys nothing, so the fingerprint on its object may well be another resource's. */
function ignoresAll({ object, opts: { ignoreChanges = [] } }: Subject): boolean {
  const ignored = ["apiVersion", "kind", ...ignoreChanges];
  return (
    ignored.includes("*") || Object.entries(object).every(([key, value]) => value == null || ignored.includes(key))
  );
}

/** A step that replaces the object, or creates it if the stack does not have it yet. */
export function replacement(marking: Marking, token: Record<string, string>): Step {
  return {
    marks: { ...marking.stamp, ...token },
    heldMarks: [],
    // The provider names the whole map when the stored inputs have no annotations.
    replaceOnChanges: ["metadata.annotations"],
    deleteBeforeReplace: !marking.autoNamed,
  };
}

/** After a refresh and a repair, the provider's stored inputs still lack the restored field, and it would plan to add it. */
function replacingPlaces({ declared }: Verdict): Location[] {
  const places = Object.keys(declared).flatMap((top) => [
    [top],
    ...Object.keys(top === "spec" ? (declared.spec ?? {}) : {}).map((name) => [top, name]),
  ]);
  return places.filter((place) => providerReplacesAt(declared, place));
}

/** After updating a Pod the provider can store its cached, older form, and would then plan the same update again. */
function updatableParts({ declared }: Verdict): Location[] {
  const annotations = Object.keys(declared.metadata.annotations ?? {}).map((key) => ["metadata", "annotations", key]);
  const places = [["metadata", "labels"], ["spec", "tolerations"], ["spec", "activeDeadlineSeconds"], ...annotations];
  return places.filter((place) => valueAt(declared, place) !== undefined);
}

/** A preview's dry run meets the conflicts that the hook has not yet cleared. Another Pulumi manager is never overruled. */
function needsForce({ pending, writers }: Verdict, marking: Marking, acted: readonly Judged<"drift">[]): boolean {
  if (pending.some(({ owners }) => owners.some(({ role }) => role === "peer"))) return false;
  const markOwners = marking.keys.flatMap((key) =>
    ownersOf(writers, { path: ["metadata", "annotations", key], atomicFrom: Infinity }),
  );
  const overruled = pending
    .flatMap(({ owners }) => owners)
    .filter(({ role, entry }) => role === "person" || entry.subresource);
  return acted.length > 0 || overruled.length > 0 || markOwners.some(isOutsider);
}
