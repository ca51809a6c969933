import { requestedPause } from "../../cluster/retry-after";
import { plural } from "../../report/report";
import type { WatchEvent } from "../../watch/events";
import { Backlog } from "../backlog";
import type { Log, Outlet } from "../outlet";
import type { WebhookFormat } from "./format";
import type { Outcome, Post } from "./post";

/** Events come in bursts, and the first waits this long for the others. */
const GATHER_MS = 200;
const BACKOFF_MS = { first: 1000, longest: 30_000 };
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const FLUSH_MS = 3000;
/** These say that the body is at fault. To send it for ever would hold up all that follows. */
const REFUSALS = [400, 413, 422];
const TRIES_OF_REFUSED = 3;

function backoff(failures: number): number {
  return Math.min(BACKOFF_MS.first * 2 ** (failures - 1), BACKOFF_MS.longest) * (1 - Math.random() / 4);
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}

/** Delivers events in order, one request at a time. A request is repeated as it is until it is accepted. */
export class Webhook implements Outlet {
  delivered = 0;
  failures = 0;
  private failure?: string;
  /** Events that have left the backlog, and are not accepted yet. */
  private underway = 0;
  private sending?: Promise<void>;
  /** The least wait before the next request. */
  private rest?: Promise<void>;
  private readonly closing = new AbortController();
  private readonly closed = new AbortController();

  constructor(
    private readonly format: WebhookFormat,
    private readonly post: Post,
    private readonly log: Log,
    readonly backlog = new Backlog(),
  ) {}

  get isFailing(): boolean {
    return this.failure !== undefined;
  }

  get waiting(): number {
    return this.backlog.length + this.underway;
  }

  send(event: WatchEvent): void {
    this.backlog.add(event, this.format.item(event));
    this.sending ??= this.drain();
  }

  async close(): Promise<void> {
    this.closing.abort();
    const deadline = setTimeout(() => this.closed.abort(), FLUSH_MS);
    await this.sending;
    clearTimeout(deadline);
    this.closed.abort();
    if (this.waiting > 0) this.log("warning", `The webhook did not get the last ${plural(this.waiting, "event")}.`);
  }

  private async drain(): Promise<void> {
    await pause(GATHER_MS, this.closing.signal);
    while (this.backlog.length > 0 && !this.closed.signal.aborted) {
      await this.rest;
      const losses = this.backlog.takeLosses();
      const items = this.backlog.take(this.format.room);
      this.underway = items.length;
      if (losses !== undefined) {
        this.log("warning", `The webhook is behind. ${losses}`);
        await this.request([this.format.gap(losses, new Date().toISOString())]);
      }
      await this.deliver(items);
    }
    this.sending = undefined;
  }

  /** A batch that is refused goes again in halves, so that only the event at fault is lost. */
  private async deliver(items: string[]): Promise<void> {
    const result = await this.request(items);
    if (result === "closed") return;
    if (result === "refused" && items.length > 1) {
      const half = Math.ceil(items.length / 2);
      await this.deliver(items.slice(0, half));
      return this.deliver(items.slice(half));
    }
    this.underway -= items.length;
    if (result === "accepted") {
      this.delivered += items.length;
      return;
    }
    this.backlog.losses.dropped++;
    this.log("error", `The webhook keeps refusing an event (${this.failure}), so it is dropped.`);
  }

  private async request(items: string[]): Promise<"accepted" | "refused" | "closed"> {
    const { signal } = this.closed;
    const body = this.format.body(items);
    for (let tries = 1, refusals = 0; ; tries++) {
      await this.rest;
      const outcome: Outcome = signal.aborted ? {} : await this.post(body, this.format.contentType, signal);
      if (signal.aborted && outcome.status === undefined) return "closed";
      const requested = Math.min(requestedPause(outcome.retryAfter), LONGEST_RETRY_AFTER_MS);
      this.rest = pause(Math.max(this.format.intervalMs, requested), signal);
      this.record(outcome);
      if (outcome.failure === undefined) return "accepted";
      if (REFUSALS.includes(outcome.status ?? 0) && ++refusals === TRIES_OF_REFUSED) return "refused";
      // An end cuts this wait short, but not one that the receiver asked for.
      await pause(backoff(tries), this.closing.signal);
    }
  }

  private record({ failure }: Outcome): void {
    if (failure !== undefined) this.failures++;
    if (failure === this.failure) return;
    if (failure === undefined) this.log("note", "The webhook takes events again.");
    else this.log("warning", `Cannot post to the webhook: ${failure}. Events wait, and it is tried again.`);
    this.failure = failure;
  }
}
