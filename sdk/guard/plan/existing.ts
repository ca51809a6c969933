import type { Checked } from "../../check/checker";
import { formatImageChanges } from "../../drift/declaration";
import { isForeign, ownersOf } from "../../drift/field-managers";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { isImageChange, isImmutable } from "../../drift/known/immutable";
import type { Mode } from "../../drift/settings";
import { GUARD_ANNOTATIONS } from "../../drift/stored/annotations";
import { formatToken, tokenHas, type TokenFlag } from "../../drift/stored/token";
import { isPod } from "../../kube/kinds";
import { textAt, valueAt, type Location } from "../../kube/object";
import { formatLocation, startsWith } from "../../kube/path";
import { PATCH_FORCE } from "../../kube/pulumi-provider";
import type { GuardedResource } from "../resource";
import { shortHash, type GuardAnnotations } from "./annotations";
import { anchorOf, planIgnoreChanges, providerReplacesAt } from "./ignore-changes";
import type { RegistrationPlan } from "./registration";

export interface CheckedLiveObject extends Checked {
  verdict: Verdict;
}

export interface Intent {
  mode: Mode;
  /** The drift can be repaired only by a new object. */
  replace: boolean;
  /** Image changes that the hook makes in place. */
  inPlace: readonly Judged<"pending">[];
}

/** For an object that exists. */
export function planExisting(
  resource: GuardedResource,
  own: GuardAnnotations,
  { verdict, history }: CheckedLiveObject,
  intent: Intent,
): RegistrationPlan {
  const { live, drift, pending, managers } = verdict;
  const { mode, inPlace } = intent;
  const oldToken = textAt(live, "metadata", "annotations", own.tokenKey) ?? "";
  const acted = mode === "warn" ? [] : drift.filter(({ unrepairable }) => !unrepairable);
  const token = (...flags: (TokenFlag | false)[]): Record<string, string> => {
    // The same in a preview and its update, and yet new when an edit has also put an older token back.
    const { uid, generation, resourceVersion } = live.metadata;
    const edits = acted.map(({ liveAt, manager }) => [liveAt, manager?.entry.time]);
    const state = shortHash(JSON.stringify([oldToken, uid, generation ?? (isPod(live) ? 0 : resourceVersion), edits]));
    return { [own.tokenKey]: formatToken(flags, state) };
  };
  if (intent.replace) return planReplacement(own, token("replace"));

  // A change to the program is certain only by the fingerprint, or where the provider is sure to see it too.
  const certain = pending.filter((judged) => judged.certain && (history !== undefined || judged.change !== "added"));
  const isStale = history?.([]) === "changed" && !resource.hasUnknowns && !ignoresAll(resource);
  const programChanged = certain.length > 0 || isStale;
  const immutable = isPod(live) && !resource.partial ? pending.filter((judged) => isImmutable(judged, live)) : [];
  const replaceOnChanges = [
    ...new Set(immutable.map(({ declaredAt }) => formatLocation(anchorOf(declaredAt).slice(0, 2)))),
  ];
  // Set even when this run replaces nothing. An earlier replacement may have been interrupted, and without it the
  // engine finishes that one by creating the object and then deleting it, since both have the same name.
  const deleteBeforeReplace = (isPod(live) || tokenHas(oldToken, "replace")) && !own.autoNamed && !resource.partial;
  const replacedByProvider = (judged: Judged<"pending">): boolean =>
    isPod(live) &&
    !resource.partial &&
    (immutable.includes(judged) || (isImageChange(judged) && !inPlace.includes(judged)));
  // Nothing is ignored here: `ignoreChanges` would carry the old Pod's values into the new one.
  if (certain.some(replacedByProvider)) {
    const replacedByProgram = deleteBeforeReplace;
    return {
      annotations: own.onEveryWrite,
      ignoredAnnotations: [],
      replaceOnChanges,
      deleteBeforeReplace,
      replacedByProgram,
    };
  }

  const writing = programChanged || acted.length > 0;
  const adopted =
    Boolean(resource.opts.import) || tokenHas(oldToken, "adopted") || !managers.some(({ role }) => role === "deployer");
  // The provider may replace a Pod over a difference. For any other kind the hook patches it away first.
  const patched = [...(isPod(live) ? [] : acted.filter(({ maybePending }) => !maybePending)), ...inPlace];
  const unsure = (judged: Judged<"drift">): boolean =>
    judged.maybePending === true || (resource.partial && history === undefined);
  const { ignoredPaths, liveValuesToKeep } = planIgnoreChanges(verdict, {
    writing,
    adopted: adopted && !resource.partial,
    left: drift.filter((judged) => !acted.includes(judged) && !unsure(judged)),
    patched,
    visible: [...pending.filter((judged) => !inPlace.includes(judged)), ...drift.filter(unsure)],
  });
  if (!writing) {
    const restored =
      tokenHas(oldToken, "restored") && pending.length === 0 && !resource.hasUnknowns ? replacingPlaces(verdict) : [];
    const isSettled = isPod(live) && history?.([]) === "same" && pending.length === 0 && !resource.hasUnknowns;
    const hasLiveValue = (place: Location): boolean =>
      liveValuesToKeep.some(({ declaredAt }) => startsWith(declaredAt, place));
    const settled = isSettled ? updatableParts(verdict).filter((place) => !hasLiveValue(place)) : [];
    // A run that was cut short may have created the new Pod and not stored it. Creating it again must send the same token.
    const resendsToken =
      isPod(live) && history !== undefined && (tokenHas(oldToken, "replace") || tokenHas(oldToken, "create"));
    return {
      annotations: { ...own.onEveryWrite, ...(resendsToken ? { [own.tokenKey]: oldToken } : {}) },
      ignoredAnnotations: own.keys.filter((key) => !resendsToken || key !== own.tokenKey),
      ignoredPaths: [...ignoredPaths, ...restored, ...settled],
      liveValuesToKeep,
      replaceOnChanges,
      deleteBeforeReplace,
    };
  }

  const flags = [
    ignoredPaths.some((path) => providerReplacesAt(live, path)) && "adopted",
    patched.some(({ change, declaredAt }) => change === "removed" && providerReplacesAt(live, declaredAt)) &&
      "restored",
  ] as const;
  const images = inPlace.map(({ path, live: from, declared: to }) => ({
    container: textAt(path[2], "item", "name") ?? "",
    from: String(from),
    to: String(to),
  }));
  const annotations = {
    ...own.onEveryWrite,
    ...(acted.length > 0 || flags.some(Boolean) ? token(acted.length > 0 && "repair", ...flags) : {}),
    ...(needsForce(verdict, own, acted) ? { [PATCH_FORCE]: "true" } : {}),
    ...(images.length > 0 ? { [GUARD_ANNOTATIONS.images]: formatImageChanges(images) } : {}),
  };
  return { annotations, ignoredAnnotations: [], ignoredPaths, liveValuesToKeep, replaceOnChanges, deleteBeforeReplace };
}

/** Such a resource deploys nothing, so the fingerprint on its object may well be another resource's. */
function ignoresAll({ object, opts: { ignoreChanges = [] } }: GuardedResource): boolean {
  const ignored = ["apiVersion", "kind", ...ignoreChanges];
  return (
    ignored.includes("*") || Object.entries(object).every(([key, value]) => value == null || ignored.includes(key))
  );
}

/** Replaces the object, or creates it if the stack does not have it yet. */
export function planReplacement(own: GuardAnnotations, token: Record<string, string>): RegistrationPlan {
  return {
    annotations: { ...own.onEveryWrite, ...token },
    ignoredAnnotations: [],
    // The provider names the whole map when the stored inputs have no annotations.
    replaceOnChanges: ["metadata.annotations"],
    deleteBeforeReplace: !own.autoNamed,
  };
}

/**
 * After a refresh, the stored inputs lack a field that a person removed. Once the hook has put it back, the provider
 * (4.25) would still plan to add it, which at these places is a replacement.
 */
function replacingPlaces({ declared }: Verdict): Location[] {
  const places = Object.keys(declared).flatMap((top) => [
    [top],
    ...Object.keys(top === "spec" ? (declared.spec ?? {}) : {}).map((name) => [top, name]),
  ]);
  return places.filter((place) => providerReplacesAt(declared, place));
}

/**
 * After updating a Pod the provider (4.25) can store an older, cached form of it. Unless these places are ignored, it
 * then plans the same update again.
 */
function updatableParts({ declared }: Verdict): Location[] {
  const annotations = Object.keys(declared.metadata.annotations ?? {}).map((key) => ["metadata", "annotations", key]);
  const places = [["metadata", "labels"], ["spec", "tolerations"], ["spec", "activeDeadlineSeconds"], ...annotations];
  return places.filter((place) => valueAt(declared, place) !== undefined);
}

/**
 * Whether to set `pulumi.com/patchForce`. Without it a preview's dry run fails on conflicts that the hook clears only
 * in the update. It is never used against another Pulumi resource's manager.
 */
function needsForce({ pending, managers }: Verdict, own: GuardAnnotations, acted: readonly Judged<"drift">[]): boolean {
  if (pending.some(({ owners }) => owners.some(({ role }) => role === "peer"))) return false;
  const annotationOwners = own.keys.flatMap((key) =>
    ownersOf(managers, { path: ["metadata", "annotations", key], atomicFrom: Infinity }),
  );
  const overruled = pending
    .flatMap(({ owners }) => owners)
    .filter(({ role, entry }) => role === "person" || entry.subresource);
  return acted.length > 0 || overruled.length > 0 || annotationOwners.some(isForeign);
}
