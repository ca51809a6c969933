import type { Provenance, ReportedObject } from "../check/target";
import type { ObjectResult, Status } from "../drift/result";
import { describeRelease } from "../kube/helm";

/** One run's results, masked but not yet escaped. */
export interface Report {
  objects: ReportedObject[];
  /** The statuses that fail the run. */
  failing: ReadonlySet<Status>;
  /** Whether to list the differences that are not drift. */
  explain: boolean;
  /** Whether undeclared objects were looked for. */
  undeclared?: boolean;
  /** The stack, state file or manifests that were checked. */
  source: string;
  version: string;
  time: Date;
  seconds: number;
}

/** The worst first. */
export const STATUSES: readonly Status[] = [
  "drifted",
  "missing",
  "undeclared",
  "error",
  "pending",
  "unchecked",
  "clean",
];

export function countByStatus(objects: readonly ObjectResult[]): Record<Status, number> {
  const counts = { drifted: 0, missing: 0, undeclared: 0, error: 0, pending: 0, unchecked: 0, clean: 0 };
  for (const { status } of objects) counts[status]++;
  return counts;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `12 objects: 1 drifted, 11 clean.` */
export function summarize(objects: readonly ObjectResult[]): string {
  const counts = countByStatus(objects);
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) =>
    status === "error" ? plural(counts.error, "error") : `${counts[status]} ${status}`,
  );
  return `${plural(objects.length, "object")}: ${parts.join(", ")}.`;
}

/** By code unit, so that the order does not depend on the locale. */
function sortedBy<T>(items: readonly T[], keyOf: (item: T) => (string | undefined)[]): T[] {
  return items
    .map((item) => ({ item, key: keyOf(item).join("\0") }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ item }) => item);
}

export function sortObjects<T extends ReportedObject>(objects: readonly T[]): T[] {
  return sortedBy(objects, (it) => [
    it.apiVersion,
    it.kind,
    it.namespace,
    it.name,
    it.server,
    it.urn,
    placeOf(it, false),
  ]).map((it) => ({
    ...it,
    drift: sortedBy(it.drift, ({ path }) => [path]),
    pending: sortedBy(it.pending, ({ path }) => [path]),
    ignored: sortedBy(it.ignored, ({ path }) => [path]),
  }));
}

/** The objects that a reader is told about. */
export function notable({ objects, explain }: Report): ReportedObject[] {
  return objects.filter((it) => it.status !== "clean" || it.notices.length > 0 || (explain && it.ignored.length > 0));
}

export function spansClusters(objects: readonly Provenance[]): boolean {
  return new Set(objects.flatMap(({ server }) => server ?? [])).size > 1;
}

/** `app.yaml:12` or `release shop/web`, and the server where there are several. */
export function placeOf({ file, line, release, server }: Provenance, showServer: boolean): string | undefined {
  if (file !== undefined) return `${file}:${line}`;
  return (
    [release && `release ${describeRelease(release)}`, showServer && server].filter(Boolean).join(", ") || undefined
  );
}
