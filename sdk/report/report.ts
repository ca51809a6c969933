import type { Provenance, ReportedObject, SourcePosition } from "../check/target";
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

/** `undeclared` is counted only where such objects were looked for, since a zero would say that there are none. */
export function countByStatus(objects: readonly ObjectResult[], undeclared = false): Partial<Record<Status, number>> {
  const counts = STATUSES.map((status) => [status, objects.filter((it) => it.status === status).length] as const);
  return Object.fromEntries(counts.filter(([status, count]) => status !== "undeclared" || undeclared || count > 0));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `12 objects: 1 drifted, 11 clean.` */
export function summarize(objects: readonly ObjectResult[]): string {
  return summarizeCounts(countByStatus(objects));
}

export function summarizeCounts(counts: Partial<Record<Status, number>>): string {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const parts = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([status, count]) => (status === "error" ? plural(count, "error") : `${count} ${status}`));
  return `${plural(total, "object")}${total > 0 ? ": " : ""}${parts.join(", ")}.`;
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
export function notable({ objects, explain }: Pick<Report, "objects" | "explain">): ReportedObject[] {
  return objects.filter((it) => it.status !== "clean" || it.notices.length > 0 || (explain && it.ignored.length > 0));
}

export function spansClusters(objects: readonly Provenance[]): boolean {
  return new Set(objects.flatMap(({ server }) => server ?? [])).size > 1;
}

/** The source of an object, unless its file or its release names that already. */
export function unnamedSource({ source, file, release }: Provenance): string | undefined {
  return file !== undefined || (release && source === `release ${describeRelease(release)}`) ? undefined : source;
}

/** The line of a manifest or of a program that declares an object. */
export function positionOf({ file, line = 1, sourcePosition }: Provenance): SourcePosition | undefined {
  return file === undefined ? sourcePosition : { file, line };
}

/** `app.yaml:12`, `index.ts:12` or `release shop/web`, with the source and the server where there are several. */
export function placeOf(provenance: Provenance, showServer: boolean): string | undefined {
  const { release, server } = provenance;
  // The line of a Release says little about one of its objects.
  const position = release ? undefined : positionOf(provenance);
  const parts = [
    unnamedSource(provenance),
    position && `${position.file}:${position.line}`,
    release && `release ${describeRelease(release)}`,
    showServer && server,
  ];
  return parts.filter(Boolean).join(", ") || undefined;
}
