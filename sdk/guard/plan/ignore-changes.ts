import { isInDeclaredAtomicValue, type Difference } from "../../drift/compare/compare";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import { isBuiltIn, isCrd, isPod, isSecretData } from "../../kube/kinds";
import { field, groupKind, listAt, valueAt, type KubeObject, type Location } from "../../kube/object";
import { fieldPathOf, overlaps, startsWith } from "../../kube/path";
import { unknownLocations } from "../../kube/unknown";

/** Where the provider answers a difference by replacing the object, by the start of the field path. */
const PROVIDER_REPLACES: Record<string, string[]> = {
  Pod: ["spec"],
  ConfigMap: ["data", "binaryData"],
  Secret: ["data", "type"],
  Service: ["spec.clusterIP"],
  ResourceQuota: ["spec.scopes"],
  PersistentVolume: ["spec"],
  PersistentVolumeClaim: ["spec.accessModes", "spec.selector", "spec.storageClassName", "spec.volumeName"],
  "Job.batch": ["spec.completions", "spec.parallelism", "spec.selector", "spec.template"],
  "Deployment.apps": ["spec.selector"],
  "DaemonSet.apps": ["spec.selector"],
  "StatefulSet.apps": [
    "podManagementPolicy",
    "revisionHistoryLimit",
    "selector",
    "serviceName",
    "volumeClaimTemplates",
  ].map((name) => `spec.${name}`),
  "StorageClass.storage.k8s.io": ["parameters", "provisioner"],
};

export function providerReplacesAt(object: KubeObject, location: Location): boolean {
  const starts = (field(PROVIDER_REPLACES, groupKind(object)) ?? []) as string[];
  return starts.some((start) => `${fieldPathOf(location)}.`.startsWith(`${start}.`));
}

export interface IgnoreChangesInput {
  /** Whether Pulumi is about to write the object. */
  writing: boolean;
  /** The stored inputs may contain what the cluster added, as they do after an import. */
  adopted: boolean;
  /** Drift that stays. */
  left: readonly Judged<"drift">[];
  /** Differences that the hook patches away before the provider writes. */
  patched: readonly Difference[];
  /** Changes to the program, which the provider must see. */
  visible: readonly Difference[];
}

/**
 * How to keep the provider from seeing, or undoing, the differences that are none of its business. It compares lists by
 * position and knows nothing of admission, so it would otherwise replace a Pod with a sidecar on every run.
 */
export function planIgnoreChanges(
  verdict: Verdict,
  input: IgnoreChangesInput,
): { ignoredPaths: Location[]; liveValuesToKeep: Difference[] } {
  const { declared, live } = verdict;
  const { writing, adopted, left, patched, visible } = input;
  const copiedIntoInputs = atUnignorableKeys([...verdict.explained, ...left]);
  const changing = [
    ...[...visible, ...(writing ? [] : copiedIntoInputs)].map(narrowest),
    ...unknownLocations(declared),
  ];
  const isFree = (location: Location): boolean => !changing.some((place) => overlaps(place, location));
  // The provider updates a CRD with a PUT, which keeps only what it is given.
  const byPut = isCrd(live);
  // The program may give a Secret's keys under `stringData`, where Pulumi would not find them by this path.
  const ignorable = (location: Location): Location => (isSecretData(live, location) ? ["data"] : location);
  const ignoredPaths: Location[] = [];
  const liveValuesToKeep: Difference[] = [...copiedIntoInputs];

  for (const difference of [...verdict.explained, ...left]) {
    if (copiedIntoInputs.includes(difference)) continue;
    const { change, declaredAt, liveAt, equivalence } = difference;
    const cause = difference.is === "drift" ? "rule" : difference.cause;
    if (cause === "bookkeeping" || (equivalence && change !== "reordered" && isBuiltIn(live) && !adopted)) continue;
    const isOwnedApart = change === "added" && !isInDeclaredAtomicValue(difference, declared) && !byPut;
    const displaces =
      declaredAt.at(-1) === -1 && Number(liveAt.at(-1)) < listAt(declared, ...declaredAt.slice(0, -1)).length;
    if (isOwnedApart && !displaces && !adopted) continue;

    const mustSurvive = !equivalence && !isOwnedApart && (cause !== "admission" || visible.length === 0 || isPod(live));
    const [narrow, anchor] = [narrowest(difference), anchorOf(declaredAt)].map(ignorable) as [Location, Location];
    if (!writing) {
      const ignored = [
        ...(mustSurvive && cause !== "admission" ? [anchor] : []),
        outermostAbsent(declared, narrow),
        narrow,
      ].find(isFree);
      if (ignored) ignoredPaths.push(ignored);
      continue;
    }
    const anchored =
      providerReplacesAt(live, anchor) || (mustSurvive && anchor.length === declaredAt.length && change !== "removed");
    if (anchored && !byPut && isFree(anchor)) ignoredPaths.push(anchor);
    else if (mustSurvive && change !== "reordered" && !declaredAt.slice(0, -1).includes(-1))
      liveValuesToKeep.push(difference);
  }

  // A refresh copies drift into the state, where the provider would answer it with a replacement.
  // If the program's change replaces the object anyway, `ignoreChanges` would carry that drift into the new one.
  const mayBeReplaced = visible.some(({ declaredAt }) => providerReplacesAt(live, declaredAt));
  for (const { declaredAt } of mayBeReplaced && !isPod(live) ? [] : patched) {
    const anchor = ignorable(anchorOf(declaredAt));
    const coversCopied = copiedIntoInputs.some((other) => startsWith(other.declaredAt, anchor));
    if (providerReplacesAt(live, anchor) && isFree(anchor) && !coversCopied) ignoredPaths.push(anchor);
  }
  const outermost = ignoredPaths.filter(
    (ignored) => !ignoredPaths.some((other) => other.length < ignored.length && startsWith(ignored, other)),
  );
  return {
    ignoredPaths: outermost,
    liveValuesToKeep: liveValuesToKeep.filter(
      ({ declaredAt }) => !ignoredPaths.some((ignored) => startsWith(declaredAt, ignored)),
    ),
  };
}

/**
 * Differences that `ignoreChanges` cannot hide: the provider (4.25) does not match a path with a key such as `log-level`.
 * If its own last apply wrote the live value, that is also the stored one, so copying it into the inputs hides them.
 */
function atUnignorableKeys(differences: readonly Judged[]): Judged[] {
  const stored = differences.filter((difference) => {
    const { change, equivalence, owners, atomicFrom, declaredAt } = difference;
    const applied = owners.some(
      ({ role, entry }) => role === "deployer" && (change === "changed" || entry.operation === "Apply"),
    );
    const isField =
      (change === "changed" || (change === "added" && atomicFrom === Infinity)) &&
      narrowest(difference).length === declaredAt.length;
    return applied && isField && !equivalence && !(difference.is === "explained" && difference.cause === "bookkeeping");
  });
  const anchors = stored
    .filter(({ declaredAt }) =>
      declaredAt.some((step) => typeof step === "string" && /^[^."[\]]*$/.test(step) && /\W/.test(step)),
    )
    .map(({ declaredAt }) => anchorOf(declaredAt));
  return stored.filter(({ declaredAt }) => anchors.some((anchor) => startsWith(declaredAt, anchor)));
}

/**
 * The narrowest path for `ignoreChanges`. Pulumi names items by position, so a list that has gained or lost one is
 * ignored whole.
 */
function narrowest({ change, declaredAt, liveAt }: Difference): Location {
  const shifted = declaredAt.findIndex(
    (step, depth) =>
      typeof step === "number" && (step !== liveAt[depth] || (change === "removed" && depth === declaredAt.length - 1)),
  );
  return shifted < 0 ? declaredAt : declaredAt.slice(0, shifted);
}

/**
 * The engine cannot ignore a path whose parent is missing from the inputs, so the path stops at the first absent
 * step. `metadata.annotations` is always there, since the guard adds its own.
 */
function outermostAbsent(declared: KubeObject, location: Location): Location {
  if (location[1] === "annotations") return location;
  const depth = location.findIndex((_, index) => valueAt(declared, location.slice(0, index + 1)) === undefined);
  return depth < 0 ? location : location.slice(0, depth + 1);
}

/**
 * The part of a location before its first list item or quoted key. In an update, the provider (4.25) sends an ignored
 * field's live value only for such a path: for `spec.template`, but not for `spec.ports[0]`.
 */
export function anchorOf(location: Location): Location {
  const end = location.findIndex((step) => typeof step === "number" || !/^[A-Za-z_]\w*$/.test(step));
  return end < 0 ? location : location.slice(0, end);
}
