import type { CheckRequest } from "../diff/request";
import type { SourceStreams } from "../sources/options";
import type { Ledger } from "./ledger";
import type { Sources } from "./sources";

/** What the parts of one watcher share. */
export interface Context {
  request: CheckRequest;
  /** Each warning is given once. */
  streams: SourceStreams;
  signal: AbortSignal;
  sources: Sources;
  ledger: Ledger;
  isReady(): boolean;
  /** The watcher's health may have changed, or its first pass may be over. */
  changed(): void;
  /** A bug, which ends the watcher. */
  crashed(error: unknown): void;
}
