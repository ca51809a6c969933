import type { Examined, ReportedObject } from "../check/target";
import { compareText } from "../kube/text-order";
import type { WatchEvent } from "./events";

/** Behind a reader that is this far back, an object's new event takes the place of its last unread one. */
const BACKLOG = 10_000;

interface Letter {
  event: WatchEvent;
  /** Of its object. */
  key?: string;
  examined?: Examined;
}

/** The events that were not read yet, in order. */
export class Outbox {
  /** Until the first pass is over, the objects' events wait. */
  private held? = new Map<string, Letter>();
  private readonly letters = new Set<Letter>();
  private readonly latest = new Map<string, Letter>();
  private wake?: () => void;
  private ending?: { error?: unknown };

  /** @param withUsers adds the users of an audit log */
  constructor(private readonly withUsers: (examined: Examined[]) => Promise<ReportedObject[]>) {}

  add(letter: Letter): void {
    const { key, event } = letter;
    if (key !== undefined && this.held) {
      // Nobody has heard of a finding that is over before the first pass is.
      if (event.event === "drift") this.held.set(key, letter);
      else this.held.delete(key);
      return;
    }
    const earlier = key !== undefined && this.letters.size >= BACKLOG && this.latest.get(key);
    if (earlier) this.letters.delete(earlier);
    if (key !== undefined) this.latest.set(key, letter);
    this.letters.add(letter);
    this.wake?.();
  }

  /** Sends `ready`, and then what the first pass has found. */
  open(ready: WatchEvent): void {
    const held = [...(this.held ?? [])].sort(([a], [b]) => compareText(a, b));
    this.held = undefined;
    this.add({ event: ready });
    for (const [, letter] of held) this.add(letter);
  }

  /** @param ending with an error, for a watcher that has crashed */
  end(ending: { error?: unknown }): void {
    this.ending ??= ending;
    this.wake?.();
  }

  async *events(): AsyncGenerator<WatchEvent> {
    while (this.letters.size > 0 || !this.ending) {
      if (this.letters.size === 0) await new Promise<void>((resolve) => (this.wake = resolve));
      const letters = [...this.letters];
      this.letters.clear();
      this.latest.clear();
      const attributable = this.ending ? [] : letters.filter(({ examined }) => examined);
      const objects =
        attributable.length > 0 ? await this.withUsers(attributable.flatMap((it) => it.examined ?? [])) : [];
      const attributed = new Map(attributable.map((letter, index) => [letter, objects[index]]));
      for (const letter of letters) {
        const [{ event }, object] = [letter, attributed.get(letter)];
        yield object && event.event === "drift" ? { ...event, object } : event;
      }
    }
    if ("error" in this.ending) throw this.ending.error;
  }
}
