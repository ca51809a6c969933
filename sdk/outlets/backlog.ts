import { keyOfRef } from "../kube/object";
import { plural } from "../report/report";
import type { WatchEvent } from "../watch/events";

/** In characters. */
export interface BacklogLimits {
  /** Up to this size every event is kept. */
  history: number;
  /** Beyond this size even the last word on an object is dropped. */
  total: number;
}

const LIMITS: BacklogLimits = { history: 4_000_000, total: 32_000_000 };
/** About what it takes to keep an entry, besides its text. */
const OVERHEAD = 200;

/** The events that a reader will not get. */
export interface Losses {
  /** A later event of the same kind, about the same object, stands for it. */
  superseded: number;
  dropped: number;
}

interface Entry {
  key: string;
  text: string;
}

/** `drift` and `resolved` have keys of their own, so that an edit that was undone is still told. */
function keyOf(event: WatchEvent): string {
  if (!("object" in event)) return event.event;
  const { server, urn, source, file, release } = event.object;
  const declaredBy = [urn, source, file, release?.name];
  return JSON.stringify([event.event, server, keyOfRef(event.object), declaredBy]);
}

/** Events as text, in order, for a reader that is behind. Its size is bounded. */
export class Backlog {
  /** Since the start. */
  readonly losses: Losses = { superseded: 0, dropped: 0 };
  private told: Losses = { ...this.losses };
  private readonly entries = new Set<Entry>();
  private readonly latest = new Map<string, Entry>();
  private readonly outdated = new Set<Entry>();
  private size = 0;

  constructor(private readonly limits = LIMITS) {}

  get length(): number {
    return this.entries.size;
  }

  add(event: WatchEvent, text: string): void {
    const entry = { key: keyOf(event), text };
    const earlier = this.latest.get(entry.key);
    if (earlier) this.outdated.add(earlier);
    this.latest.set(entry.key, entry);
    this.entries.add(entry);
    this.size += text.length + OVERHEAD;
    this.losses.superseded += this.shed(this.outdated, this.limits.history);
    this.losses.dropped += this.shed(this.entries, this.limits.total);
  }

  /** Removes the oldest, and as many more as fit with it, with a separator after each. */
  take(room: number): string[] {
    const texts: string[] = [];
    for (const entry of this.entries) {
      room -= Buffer.byteLength(entry.text) + 1;
      if (room < 0 && texts.length > 0) break;
      texts.push(entry.text);
      this.remove(entry);
    }
    return texts;
  }

  /** A sentence about the losses since the last call, if there are any. */
  takeLosses(): string | undefined {
    const superseded = this.losses.superseded - this.told.superseded;
    const dropped = this.losses.dropped - this.told.dropped;
    this.told = { ...this.losses };
    const parts = [
      superseded > 0 && `skipped ${plural(superseded, "event")} in favor of later ones about the same objects`,
      dropped > 0 && `dropped ${plural(dropped, "event")}, so run plumbline diff to see what stands`,
    ].filter(Boolean);
    return parts.length > 0 ? `Plumbline ${parts.join(", and ")}.` : undefined;
  }

  private shed(candidates: Set<Entry>, limit: number): number {
    let count = 0;
    for (const entry of candidates) {
      if (this.size <= limit || this.length === 1) break;
      this.remove(entry);
      count++;
    }
    return count;
  }

  private remove(entry: Entry): void {
    this.entries.delete(entry);
    this.outdated.delete(entry);
    if (this.latest.get(entry.key) === entry) this.latest.delete(entry.key);
    this.size -= entry.text.length + OVERHEAD;
  }
}
