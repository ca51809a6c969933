import { matchesAnyGlob } from "../../kube/glob";
import { namesKind } from "../../kube/kinds";
import { computedIn, remembered } from "../../kube/lookup";
import { groupKind, type KindRef, type KubeObject } from "../../kube/object";
import { covers, parsePathPattern, type PathPattern } from "../../kube/path-pattern";
import { PatternIndex } from "../../kube/pattern-index";
import type { Difference } from "../compare/compare";
import type { FieldManager } from "../field-managers";
import type { ControllerRule } from "../settings";

export interface WriteContext {
  difference: Difference;
  declared: KubeObject;
  live: KubeObject;
  /** All of the object's field managers. */
  managers: readonly FieldManager[];
  /** Those that may have made the difference, but for the deployer. A removal has none, unless it is in an atomic list. */
  authors: readonly FieldManager[];
}

/** Something that the cluster's machinery, or a tool's bookkeeping, writes. */
export interface KnownWrite extends ControllerRule {
  reason: string;
  /** Whether `when` alone tells the write, on an object that has no managedFields. */
  needsNoRecord?: boolean;
  when?: (context: WriteContext) => boolean;
}

/** One job of a controller. */
export interface KnownController extends KnownWrite {
  id: string;
}

export const annotations = (...keys: string[]): string[] => keys.map((key) => `metadata.annotations["${key}"]`);
export const labels = (...keys: string[]): string[] => keys.map((key) => `metadata.labels["${key}"]`);
export const inTemplate = (paths: string[]): string[] => paths.map((path) => `spec.template.${path}`);

/** The keys of an object's annotations and labels. */
export function metadataKeysOf({ metadata }: KubeObject): string[] {
  return [...Object.keys(metadata.annotations ?? {}), ...Object.keys(metadata.labels ?? {})];
}

/** Finds the first row that accounts for a difference. */
export class WriteTable<Row extends KnownWrite> {
  // Every difference of every object is looked up, so a kind's rows are found and parsed once.
  private readonly byKind = new Map<string, PatternIndex<{ row: Row; patterns: PathPattern[] }>>();

  constructor(readonly rows: readonly Row[]) {}

  match(context: WriteContext): Row | undefined {
    const { difference, declared, live, managers } = context;
    return this.rowsFor(live).find(
      difference.path,
      difference.declaredAt,
      ({ row, patterns }) =>
        (row.overwrites || difference.change === "added") &&
        patterns.some((pattern) => covers(pattern, difference.path)) &&
        ((row.needsNoRecord && managers.length === 0) || admitsAuthors(row, context)) &&
        isInvited(row, declared) &&
        (row.when?.(context) ?? true),
    )?.row;
  }

  /** Whether a row gives this field manager any job on this object. */
  names(manager: string, declared: KubeObject): boolean {
    return this.rowsFor(declared).entries.some(
      ({ row }) => matchesAnyGlob(row.fieldManagers ?? [], manager) && isInvited(row, declared),
    );
  }

  private rowsFor(kind: KindRef): PatternIndex<{ row: Row; patterns: PathPattern[] }> {
    const key = groupKind(kind);
    const known = this.byKind.get(key);
    if (known) return known;
    const rows = this.rows
      .filter(({ kinds }) => kinds?.some((name) => namesKind(name, kind) || matchesAnyGlob([name], key)) ?? true)
      .map((row) => ({ row, patterns: row.paths.map(parsePathPattern) }));
    const index = new PatternIndex(rows, ({ patterns }) => patterns);
    this.byKind.set(key, index);
    return index;
  }
}

const invitationsIn = remembered<KubeObject, Map<readonly string[], boolean>>(() => new Map());

function isInvited({ invitedBy }: KnownWrite, declared: KubeObject): boolean {
  if (!invitedBy) return true;
  return computedIn(invitationsIn(declared), invitedBy, () =>
    metadataKeysOf(declared).some((key) => matchesAnyGlob(invitedBy, key)),
  );
}

function admitsAuthors(row: KnownWrite, { authors, difference }: WriteContext): boolean {
  const { fieldManagers, subresource, anyOwner, invitedBy } = row;
  const isNamed = ({ name }: FieldManager): boolean => matchesAnyGlob(fieldManagers ?? [], name);
  // A client library's name may be an operator's, so it may fill in what the declaration leaves open or asks for.
  const fillsIn = difference.change === "added" || difference.declared === "" || invitedBy !== undefined;
  const isByHand = ({ role }: FieldManager): boolean => role === "person" || (role === "script" && !fillsIn);
  return (
    (anyOwner === true || authors.every((author) => isNamed(author) || !isByHand(author))) &&
    (!fieldManagers || authors.some(isNamed)) &&
    (!subresource || authors.some(({ entry }) => entry.subresource === subresource))
  );
}
