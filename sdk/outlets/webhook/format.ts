import type { WatchEvent } from "../../watch/events";

/** How events become requests. An event is made into an item once, so a retry sends the same. */
export interface WebhookFormat {
  contentType: string;
  /** The least time from one answer to the next request. */
  intervalMs: number;
  /** The bytes that the items of one request may have. An item is never too large to go alone. */
  room: number;
  item(event: WatchEvent): string;
  /** An item that tells of events that were left out. */
  gap(message: string, time: string): string;
  body(items: string[]): string;
}
