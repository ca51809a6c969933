import { matchesAnyGlob } from "../../kube/glob";
import { isPod, namesKind } from "../../kube/kinds";
import { isWithin } from "../../kube/locations";
import { unionOfFields } from "../../kube/managed-fields";
import {
  field,
  hasRoundedNumber,
  isFields,
  isSameValue,
  type KindRef,
  type KubeObject,
  type ManagedFieldsEntry,
} from "../../kube/object";
import { PULUMI_MANAGERS, PULUMI_UPDATER } from "../../kube/pulumi-provider";
import { DEFAULT } from "../compare/compare";
import type { Judged, Verdict } from "../judge/verdict";
import { isBuiltInDefault } from "../known/defaults";
import { isImmutable } from "../known/immutable";
import { restore, type Undo } from "./undo";

export type PatchOperation = { op: "add" | "replace"; path: string; value: unknown } | { op: "remove"; path: string };

export interface RepairPlan {
  /** The drift that the plan undoes. */
  repaired: Judged<"drift">[];
  /** The drift that no repair touches; each says why in `unrepairable`. */
  left: Judged<"drift">[];
  /** Whether some of it is where the server allows no update. */
  needsReplacement: boolean;
  /** The live object as it should be. */
  restored: KubeObject;
  /** A JSON patch. The server answers 409 if the object has changed since it was read. Empty if there is nothing to do. */
  patch: PatchOperation[];
  /** The name to patch under, so that the repair counts as the deployer's own write. */
  fieldManager: string;
}

/**
 * One write that undoes an object's drift and touches nothing else. Other Pulumi resources' fields are never drift.
 * @param alsoUndo more differences for the same write
 */
export function planRepair(verdict: Verdict, alsoUndo: readonly Undo[] = []): RepairPlan {
  const { declared, live, drift, managers } = verdict;
  const repaired = drift.filter(({ unrepairable }) => !unrepairable);
  const stale = staleDefaults(verdict, repaired, alsoUndo);
  const restored = restore(live, declared, [...repaired, ...stale, ...alsoUndo]);
  const deployer = managers.find(({ role, entry }) => role === "deployer" && !entry.subresource)?.name;
  return {
    repaired,
    left: drift.filter(({ unrepairable }) => unrepairable),
    needsReplacement: repaired.some(
      (difference) => isImmutable(difference, live) || (isPod(live) && needsAdmission(difference)),
    ),
    restored,
    patch: conditionalPatch(live, restored),
    fieldManager:
      deployer === undefined ? "plumbline" : matchesAnyGlob(PULUMI_MANAGERS, deployer) ? PULUMI_UPDATER : deployer,
  };
}

/** Defaults that the edit brought with it. Left alone, they would be invalid, keep its effect, or bring it back. */
function staleDefaults(verdict: Verdict, repaired: Judged<"drift">[], more: readonly Undo[]): Undo[] {
  const { declared, live, explained } = verdict;
  if (!explained.some(({ equivalence }) => equivalence === DEFAULT)) return [];
  const unions = repaired
    .filter(({ path }) => path.length > 2 && path.at(-1) === "type")
    .map(({ liveAt }) => liveAt.slice(0, -1));
  // Fields only, so that every list item stays in its place.
  const fields = [...repaired, ...more].filter(
    ({ change, liveAt }) => change !== "reordered" && typeof liveAt.at(-1) === "string",
  );
  const undone = restore(live, declared, fields);
  const stale = explained.filter(({ equivalence, live: value, declaredAt, liveAt }) => {
    if (equivalence !== DEFAULT) return false;
    const isDefaultIn = (object: KubeObject): boolean =>
      isBuiltInDefault({ value, declared, live: object, declaredAt, liveAt });
    return isWithin(liveAt, unions) || (isDefaultIn(live) && !isDefaultIn(undone));
  });
  // One default may come from another, as a LimitRange's request does from its limit.
  const known = new Set(more);
  const further = stale.filter((judged) => !known.has(judged));
  return further.length > 0 ? staleDefaults(verdict, repaired, [...more, ...further]) : stale;
}

/** An edit inside something injected, whose original value only a new admission can give. */
function needsAdmission({ declaredAt, expected, path }: Judged<"drift">): boolean {
  return path[0] === "spec" && declaredAt.slice(0, -1).includes(-1) && expected === undefined;
}

export function mayReplace(ref: KindRef, allowReplace: readonly string[] = []): boolean {
  return isPod(ref) || allowReplace.some((name) => namesKind(name, ref));
}

/** The server refuses a JSON patch with more. */
const MOST_OPERATIONS = 10_000;

/** The JSON patch from one form of an object to another, on condition of the first's resourceVersion. */
export function conditionalPatch(from: KubeObject, to: KubeObject): PatchOperation[] {
  const fine = operationsBetween(from, to, "", Infinity);
  const operations = fine.length < MOST_OPERATIONS ? fine : operationsBetween(from, to, "", MOST_OPERATIONS / 10);
  const condition: PatchOperation = {
    op: "replace",
    path: "/metadata/resourceVersion",
    value: from.metadata.resourceVersion,
  };
  return operations.length > 0 ? [condition, ...operations] : [];
}

/** @param most a map or a list that needs more operations than this is replaced as a whole */
function operationsBetween(from: unknown, to: unknown, path: string, most: number): PatchOperation[] {
  if (isSameValue(from, to)) return [];
  if (to === undefined) return [{ op: "remove", path }];
  if (from === undefined) return [{ op: "add", path, value: to }];
  const inner = operationsInside(from, to, path, most);
  // Sending a number that was rounded in reading would change it.
  const isFine = inner !== undefined && (inner.length <= most || path === "" || hasRoundedNumber(to));
  return isFine ? inner : [{ op: "replace", path, value: to }];
}

function operationsInside(from: unknown, to: unknown, path: string, most: number): PatchOperation[] | undefined {
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length && path !== "/metadata/managedFields") {
    return from.flatMap((item, index) => operationsBetween(item, to[index], `${path}/${index}`, most));
  }
  if (!isFields(from) || !isFields(to)) return undefined;
  return [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((key) =>
    operationsBetween(
      field(from, key),
      field(to, key),
      `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`,
      most,
    ),
  );
}

/**
 * After a repair: the patch that moves what it wrote into the deployer's Apply entry, so that the deployer's next
 * apply meets no conflict. Empty when the deployer does not apply.
 * @param repaired the object as the repair's patch returned it
 */
export function handBackPatch(verdict: Verdict, plan: RepairPlan, repaired: KubeObject): PatchOperation[] {
  const applier = verdict.managers.find(({ role, entry }) => role === "deployer" && entry.operation === "Apply")?.name;
  const entries = repaired.metadata.managedFields ?? [];
  const isRepair = (entry: ManagedFieldsEntry): boolean =>
    entry.manager === plan.fieldManager && entry.operation === "Update" && !entry.subresource;
  const isApplier = (entry: ManagedFieldsEntry): boolean =>
    entry.manager === applier && entry.operation === "Apply" && !entry.subresource;
  const written = entries.find(isRepair);
  if (applier === undefined || written === undefined) return [];
  const applied = entries.find(isApplier);
  const merged = {
    ...written,
    manager: applier,
    operation: "Apply",
    fieldsV1: unionOfFields(applied?.fieldsV1, written.fieldsV1),
  };
  const managedFields = [merged, ...entries.filter((entry) => !isRepair(entry) && !isApplier(entry))];
  return conditionalPatch(repaired, { ...repaired, metadata: { ...repaired.metadata, managedFields } });
}
