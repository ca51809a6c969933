import type { WatchEvent } from "../watch/events";

/** Somewhere that a watcher's events go. */
export interface Outlet {
  /** Returns at once, so that no outlet holds up another. */
  send(event: WatchEvent): void;
  /** Takes a few seconds at most. */
  close(): Promise<void> | void;
}

/** Writes a line to the log. The message is not escaped. */
export type Log = (level: "error" | "warning" | "note", message: string) => void;
