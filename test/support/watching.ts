import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { RunOptions } from "../../dev/process";
import { cliPath } from "./cli";
import { waitFor } from "./cluster";
import { tempDirectory } from "./files";

/** `drift ConfigMap app data.color data.size`, `drift ConfigMap app missing`, `resolved ConfigMap app` or `ready`. */
export function lineOf({ event, object }: any): string {
  if (!object) return event;
  const paths = object.status === "drifted" ? object.drift.map((it: any) => it.path) : [object.status];
  return [event, object.kind, object.name, ...(event === "drift" ? paths : [])].join(" ");
}

/** A running `plumbline watch -o ndjson`. */
export class Watching {
  private static readonly running = new Set<Watching>();
  readonly events: any[] = [];
  readonly child: ChildProcessWithoutNullStreams;
  stdout = "";
  stderr = "";
  /** Called as each event arrives. */
  onEvent?: (event: any) => void;
  private taken = 0;
  private readonly closed: Promise<unknown[]>;

  constructor(args: string[], { cwd = tempDirectory(), env, input }: RunOptions = {}) {
    const words = [cliPath(), "watch", "-o", "ndjson", ...args];
    this.child = spawn(process.execPath, words, { cwd, env: { ...process.env, ...env } });
    this.closed = once(this.child, "close");
    this.child.stdin.end(input);
    this.child.stderr.on("data", (text) => (this.stderr += text));
    createInterface(this.child.stdout).on("line", (line) => {
      this.stdout += `${line}\n`;
      this.events.push(JSON.parse(line));
      this.onEvent?.(this.events.at(-1));
    });
    Watching.running.add(this);
  }

  /** For `afterEach`. */
  static async stopAll(): Promise<void> {
    await Promise.all([...Watching.running].map((it) => it.stop()));
  }

  /** Waits for so many more events, and gives all that have come since the last call, by `lineOf`. */
  async next(count = 1, seconds = 60): Promise<string[]> {
    const rest = () => this.events.slice(this.taken).map(lineOf);
    await waitFor("events", () => rest().length >= count || this.child.exitCode !== null, seconds).catch(() => 0);
    const lines = rest();
    if (lines.length < count) throw new Error(`Only [${lines.join(", ")}] came, of ${count}.\n${this.stderr}`);
    this.taken = this.events.length;
    return lines;
  }

  /** Waits for this event, and gives all that have come since the last call. */
  async until(line: string, seconds = 60): Promise<string[]> {
    await waitFor(line, () => this.events.slice(this.taken).map(lineOf).includes(line), seconds).catch((error) => {
      throw new Error(`${error.message}\n${this.events.map(lineOf).join("\n")}\n${this.stderr}`);
    });
    return this.next(0);
  }

  /** @returns the exit code */
  async stop(): Promise<unknown> {
    Watching.running.delete(this);
    this.child.kill("SIGTERM");
    return (await this.closed)[0];
  }
}
