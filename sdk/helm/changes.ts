import { isDeepStrictEqual } from "node:util";
import type { Change } from "../drift/result";
import { field, isFields, valueAt } from "../kube/object";
import type { ChartInputs, StoredRelease } from "./stored-release";

/** One way in which a revision is not what the stack declares. `at` is the place among a Release's inputs. */
export interface ReleaseChange {
  at: string[];
  change: Change;
  declared?: unknown;
  live?: unknown;
  note?: string;
}

/** The provider drops nulls and empty values before Helm gets them. */
function pruned(value: unknown): unknown {
  if (typeof value !== "object") return value;
  const entries = Object.entries(value ?? {}).map(([key, inner]) => [key, pruned(inner)] as const);
  const kept = entries.filter(([, inner]) => inner !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

function comparable({ version, values }: ChartInputs): unknown {
  return pruned({ version, values });
}

/** Helm merges maps key by key, and takes a list as one value. */
function between(declared: unknown, live: unknown, at: string[]): ReleaseChange[] {
  if ([declared, live].every((side) => side === undefined || isFields(side))) {
    const keys = new Set([declared, live].flatMap((side) => Object.keys(side ?? {})));
    return [...keys].flatMap((key) => between(field(declared, key), field(live, key), [...at, key]));
  }
  const change = declared === undefined ? "added" : live === undefined ? "removed" : "changed";
  return isDeepStrictEqual(declared, live) ? [] : [{ at, change, declared, live }];
}

export function haveSameInputs(a: ChartInputs, b: ChartInputs): boolean {
  return isDeepStrictEqual(comparable(a), comparable(b));
}

/**
 * Where a revision's version and values are not the stack's.
 * @param pulumis the last revision that Pulumi deployed. What it had already is no change
 */
export function changedInputs(revision: ChartInputs, stored: StoredRelease, pulumis?: ChartInputs): ReleaseChange[] {
  const { program } = stored;
  const [before, now] = [pulumis, program].map((it) => it && comparable(it));
  const isAsIn = (inputs: unknown, { at, live }: ReleaseChange): boolean =>
    isDeepStrictEqual(valueAt(inputs, at), live);
  const isAdopted = (change: ReleaseChange): boolean =>
    program !== undefined && isAsIn(now, change) && (change.live !== undefined || program.isWhole);
  const declared = { version: stored.version ?? revision.version, values: stored.values };
  return between(comparable(declared), comparable(revision), []).filter(
    (change) => !isAdopted(change) && !(pulumis && isAsIn(before, change)),
  );
}
