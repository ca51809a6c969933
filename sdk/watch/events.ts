import type { ReportedObject } from "../check/target";
import type { Status } from "../drift/result";

/** What a watcher says. All of it is masked, and none of it is escaped. `time` is in RFC 3339. */
export type WatchEvent =
  /** The first pass is over. A `drift` follows for each object that has findings already. */
  | { event: "ready"; time: string; summary: Partial<Record<Status, number>> }
  /** The object has findings, and they are not those last told. */
  | { event: "drift"; time: string; object: ReportedObject }
  /** It had findings, and has none now. */
  | { event: "resolved"; time: string; object: ReportedObject }
  /** The watcher cannot see all that it should, or is blind in another way than before. It keeps trying. */
  | { event: "error"; time: string; message: string }
  | { event: "recovered"; time: string };

export interface Health {
  /** The first pass is over. */
  isReady: boolean;
  /** Why it cannot see everything. Masked, and not escaped. */
  problems: string[];
}

/** It runs until its signal aborts, or until the loop over its events is left. The loop then ends with no error. */
export interface Watcher extends AsyncIterable<WatchEvent> {
  health(): Health;
  /** Every object as it stands, sorted. One that cannot be seen now has the status `error`. Empty until it is ready. */
  objects(): ReportedObject[];
}
