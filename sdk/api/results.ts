import type { ObjectResult, Status } from "../drift/result";

/** An object as in the JSON report. Secrets are masked. Values are not escaped. */
export interface ReportObject extends ObjectResult {
  /** The stack, release or manifests that declare it, in a run that may have several sources. */
  source?: string;
  /** The manifest that declares it, named as the option `filename` names it. */
  file?: string;
  line?: number;
  /** The Pulumi resource. */
  urn?: string;
  /** Where the program registers that resource. `madeBy` is the chart or component on that line. */
  sourcePosition?: { file: string; line: number; madeBy?: string };
  /** The Helm release whose manifest has the object. */
  release?: { namespace: string; name: string; revision: number };
  /** The API server's URL. */
  server?: string;
}

/** How many objects have each status. `undeclared` is counted only where such objects were looked for. */
export type Summary = Record<Exclude<Status, "undeclared">, number> & { undeclared?: number };

/** The `summary` and the `objects` of `plumbline diff -o json`, and what they come to. */
export interface Report {
  /** No object fails, and none is an `error`. */
  ok: boolean;
  /** That of `plumbline diff`: 0 if `ok`, 2 if something could not be checked, and otherwise 1. */
  exitCode: 0 | 1 | 2;
  summary: Summary;
  objects: ReportObject[];
}

export interface CheckResult extends Report {
  /** All that `onWarning` was given, or would have been. */
  warnings: string[];
}

/** A line of `plumbline watch -o ndjson`. `time` is in RFC 3339. */
export type WatchEvent =
  /** The first pass is over. A `drift` follows for each object that has findings already. */
  | { event: "ready"; time: string; summary: Summary }
  /** The object has findings, and they are not those last told. */
  | { event: "drift"; time: string; object: ReportObject }
  /** It had findings, and has none now. */
  | { event: "resolved"; time: string; object: ReportObject }
  /** The watch cannot see all that it should. It keeps trying. */
  | { event: "error"; time: string; message: string }
  | { event: "recovered"; time: string };

export interface Health {
  /** The first pass is over. */
  isReady: boolean;
  /** Why the watch cannot see everything. */
  problems: string[];
}

/** It starts with the loop over its events, and runs until that loop is left or the signal aborts. */
export interface Watch extends AsyncIterable<WatchEvent> {
  /** Every object as it stands. Until it is ready, and while it has a problem, the watcher is first, as an `error`. */
  report(): Report;
  health(): Health;
}
