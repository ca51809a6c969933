import type { WatchEvent } from "../watch/events";
import { Backlog } from "./backlog";
import type { Log, Outlet } from "./outlet";

const BYTES_AT_ONCE = 64 * 1024;

export interface Stdout {
  print(text: string): void;
  backedUp?: () => Promise<void> | undefined;
}

/** Prints events as fast as their reader takes them. */
export class Printer implements Outlet {
  readonly backlog = new Backlog();
  private isWaiting = false;

  constructor(
    private readonly stdout: Stdout,
    private readonly render: (event: WatchEvent) => string,
    private readonly log: Log,
  ) {}

  send(event: WatchEvent): void {
    this.backlog.add(event, this.render(event));
    if (!this.isWaiting) void this.drain();
  }

  close(): void {
    if (this.backlog.length > 0) this.print(Infinity);
  }

  private async drain(): Promise<void> {
    this.isWaiting = true;
    while (this.backlog.length > 0) {
      const room = this.stdout.backedUp?.();
      if (room) await room;
      else this.print(BYTES_AT_ONCE);
    }
    this.isWaiting = false;
  }

  private print(bytes: number): void {
    const losses = this.backlog.takeLosses();
    if (losses !== undefined) this.log("warning", `The reader of standard output is behind. ${losses}`);
    this.stdout.print(`${this.backlog.take(bytes).join("\n")}\n`);
  }
}
