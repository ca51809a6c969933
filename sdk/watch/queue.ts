import type { Context } from "./context";

/** A tool that writes twice in a row, and a controller that follows at once, are judged as one change. */
const GATHER_MS = 100;
/** It bounds the memory, and leaves room beside checks that wait for a slow webhook. */
const MOST_AT_ONCE = 200;

/** Items to work on, each once however often it is added, and never twice at the same time. */
export class WorkQueue<T> {
  isPaused = false;
  /** With when each was added. */
  private readonly urgent = new Map<T, number>();
  private readonly later = new Set<T>();
  private readonly running = new Set<T>();
  private timer?: NodeJS.Timeout;

  /** @param work gives a promise for each item */
  constructor(
    private readonly work: (items: T[]) => Promise<void>[],
    private readonly context: Pick<Context, "crashed" | "signal">,
  ) {
    context.signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  add(item: T): void {
    if (!this.urgent.has(item)) this.urgent.set(item, performance.now());
    this.later.delete(item);
    this.wake(GATHER_MS);
  }

  /** For work that no change in the cluster has caused. It never delays what one has. */
  addLater(item: T): void {
    if (!this.urgent.has(item)) this.later.add(item);
    this.wake(GATHER_MS);
  }

  private wake(ms: number): void {
    if (this.context.signal.aborted || this.urgent.size + this.later.size === 0) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      try {
        this.start();
      } catch (error) {
        this.context.crashed(error);
      }
    }, ms);
  }

  private start(): void {
    const items = this.isPaused ? [] : this.take();
    if (items.length > 0)
      for (const [index, work] of this.work(items).entries())
        void work.catch(this.context.crashed).then(() => this.running.delete(items[index] as T));
    // The timer lets the watches' events in between two batches.
    this.wake(items.length > 0 ? 1 : GATHER_MS / 4);
  }

  private take(): T[] {
    const items: T[] = [];
    const begin = (item: T, from: { delete(item: T): unknown }): void => {
      if (this.running.has(item)) return;
      from.delete(item);
      this.running.add(item);
      items.push(item);
    };
    for (const [item, addedAt] of this.urgent) {
      if (this.running.size >= MOST_AT_ONCE || performance.now() < addedAt + GATHER_MS) break;
      begin(item, this.urgent);
    }
    for (const item of this.later) {
      if (this.running.size >= MOST_AT_ONCE / 8) break;
      begin(item, this.later);
    }
    return items;
  }
}
