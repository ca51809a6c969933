import { isDeepStrictEqual } from "node:util";
import { creatorOf } from "../../drift/creation/creator";
import { normalize } from "../../drift/declaration";
import { managersOf } from "../../drift/field-managers";
import { DEPLOY_TOOLS, EDITING_TOOLS } from "../../drift/known/tools";
import { seenInState } from "../../guard/provider/diff";
import { anchorOf, ignorablePaths } from "../../guard/provider/ignore-changes";
import { providerReplacesAt } from "../../guard/provider/replacements";
import { asImported } from "../../guard/subject";
import { matchesAnyGlob } from "../../kube/glob";
import { isWithin } from "../../kube/locations";
import { countOwned, withoutFields } from "../../kube/managed-fields";
import { valueAt, withValueAt, type KubeObject, type Location, type ManagedFieldsEntry } from "../../kube/object";
import { PULUMI_MANAGERS, PULUMI_UPDATER } from "../../kube/pulumi-provider";

// What it takes for an object to pass from the tool that installed it to Pulumi.

const INSTALLERS = [
  ...DEPLOY_TOOLS.filter((tool) => tool !== PULUMI_MANAGERS).flat(),
  ...["kubectl", "kubectl-create", "kubectl-client-side-apply", "kubectl-last-applied", "before-first-apply"],
];

/** The field manager that created an object, if it has any. */
export function creatorName(live: KubeObject): string | undefined {
  return creatorOf(live, managersOf(live, live, { deployers: [] }))?.entry.manager;
}

/** Whether an entry owns any of what a manifest says. */
function ownsDeclared({ fieldsV1 }: ManagedFieldsEntry, declared: KubeObject): boolean {
  return countOwned(fieldsV1, { ...declared, metadata: { labels: declared.metadata.labels } }) > 0;
}

/** The field managers that installed or upgraded an object, as opposed to controllers and people who edited it. */
export function installersOf(live: KubeObject, manifest: KubeObject): string[] {
  const entries = live.metadata.managedFields ?? [];
  const known = entries.flatMap(({ manager = "" }) => (matchesAnyGlob(INSTALLERS, manager) ? manager : []));
  const creator = creatorName(live);
  if (known.length > 0 || creator === undefined || EDITING_TOOLS.includes(creator)) return known;
  // Whoever fills a Secret that was installed empty looks like its creator.
  const { declared } = normalize(manifest, []);
  return entries.some((entry) => entry.manager === creator && ownsDeclared(entry, declared)) ? [creator] : [];
}

const LENDER = "plumbline-adoption";

const keysOf = (at: Location): string[] => at.map((step) => `f:${step}`);
/** Only at such a place does the provider ask who owns an ignored field. */
const isPlain = (at: Location): boolean => anchorOf(at).length === at.length;

/**
 * The object with these places under a manager of their own, or with that manager gone again. Unless someone else owns
 * an ignored field, the provider stores it as an input, and a later change replaces a Service for its `clusterIP`.
 */
export function withLent(live: KubeObject, places: readonly Location[]): KubeObject {
  const keys = places.filter(isPlain).map(keysOf);
  const others = (live.metadata.managedFields ?? []).flatMap((entry) => {
    const fieldsV1 = entry.manager === PULUMI_UPDATER ? withoutFields(entry.fieldsV1 ?? {}, keys) : entry.fieldsV1;
    return fieldsV1 && entry.manager !== LENDER ? [{ ...entry, fieldsV1 }] : [];
  });
  const fieldsV1 = keys.reduce((set, at) => withValueAt(set, at, {}), {});
  const lent = { manager: LENDER, operation: "Update", apiVersion: live.apiVersion, fieldsType: "FieldsV1", fieldsV1 };
  const entries = keys.length > 0 ? [...others, lent] : others;
  return entries.length > 0 ? withValueAt(live, ["metadata", "managedFields"], entries) : live;
}

/** A forced apply of the manifest. The engine cannot replace what it imports, so it must ignore these places. */
export interface ForcedApply {
  /** What the server or the operator has filled in, and the provider would replace the object for. */
  filledIn: Location[];
  /** Where the manifest does call for a replacement, which is left to the next run. */
  deferred: Location[];
}

interface Case extends ForcedApply {
  live: KubeObject;
  declared: KubeObject;
  installers: string[];
}

const isData = ([top]: Location): boolean => top === "data" || top === "binaryData";

/** Any of these leaves the object to the guard, which compares an import field by field. */
const AGAINST_FORCE: Record<string, (it: Case) => boolean> = {
  "the provider would store someone else's data as an input": ({ filledIn }) =>
    filledIn.some((at) => isData(at) && !isPlain(at)),
  "a map that is declared empty has been filled": ({ declared, deferred }) =>
    deferred.some((at) => isDeepStrictEqual(valueAt(declared, at), {})),
  "a controller or a person has set a declared field": ({ live, declared, installers }) =>
    (live.metadata.managedFields ?? []).some((entry) => {
      const { manager = "", subresource } = entry;
      const isOthers = subresource ? subresource !== "status" : !installers.includes(manager);
      return isOthers && ownsDeclared(entry, declared);
    }),
  "the provider writes a CRD whole, and would drop its injected certificate": ({ live }) =>
    valueAt(live, ["spec", "conversion", "webhook", "clientConfig", "caBundle"]) !== undefined,
};

/** Undefined where forcing the manifest onto the object would do harm. */
export function forcedApply(live: KubeObject, manifest: KubeObject): ForcedApply | undefined {
  const { declared } = normalize(manifest, []);
  const replacing = seenInState(asImported(live), declared)
    .map(({ at }) => at)
    .filter((at) => providerReplacesAt(declared, at, []));
  const installers = installersOf(live, declared);
  const wasInstalled = (at: Location): boolean =>
    (live.metadata.managedFields ?? []).some(
      ({ manager = "", fieldsV1 }) => installers.includes(manager) && valueAt(fieldsV1, keysOf(at)) !== undefined,
    );
  const differing = replacing.filter((at) => valueAt(declared, at) != null || (isData(at) && wasInstalled(at)));
  const deferred = ignorablePaths(declared, differing.map(anchorOf));
  const apply = { deferred, filledIn: replacing.filter((at) => !isWithin(at, deferred)) };
  return Object.values(AGAINST_FORCE).some((applies) => applies({ live, declared, installers, ...apply }))
    ? undefined
    : apply;
}
