// Runs the tour's commands exactly as they are shown, and checks what they print.
import { styleText } from "node:util";
import { mustRun, run, waitFor } from "../process";
import { type Line, spansOf } from "./lines";
import { withoutNoise } from "./pulumi-output";
import type { Workspace } from "./workspace";

export interface Expected {
  /** Whether it exits with a code other than 0. */
  fails?: boolean;
  /** Each must match the output. */
  prints?: RegExp[];
}

const STYLES = { plain: "reset", heading: "cyan", command: "bold", finding: "red" } as const;

export class Shell {
  /** Everything that has been shown. */
  readonly lines: Line[] = [];

  constructor(private readonly workspace: Workspace) {}

  show(kind: Line["kind"], text: string): void {
    if (kind === "heading") console.log();
    for (const line of text.split("\n").map((each) => ({ kind, text: each }))) {
      this.lines.push(line);
      const parts = spansOf(line).map(({ tone, text }) =>
        process.stdout.isTTY ? styleText(STYLES[tone], text) : text,
      );
      console.log(parts.join(""));
    }
  }

  async run(command: string, { fails = false, prints = [] }: Expected = {}): Promise<void> {
    this.show("command", command);
    const { code, text } = await run(...inSh(command), this.workspace);
    this.show("output", withoutNoise(text));
    if (fails !== (code !== 0)) {
      throw new Error(`${command} exited with ${code}, and should have ${fails ? "failed" : "passed"}.`);
    }
    mustMatch(command, text, prints);
  }

  /** Shows nothing, and returns the standard output. */
  read(command: string): Promise<string> {
    return mustRun(...inSh(command), this.workspace);
  }

  /** Runs a command in the background for as long as `meanwhile` takes. Its `next` waits for more output, and shows it. */
  async during(command: string, meanwhile: (next: (pattern: RegExp) => Promise<void>) => Promise<void>): Promise<void> {
    this.show("command", `${command} &`);
    const stop = new AbortController();
    const signal = AbortSignal.any([this.workspace.signal, stop.signal]);
    let unseen = "";
    let hasEnded = false;
    const ended = Promise.allSettled([
      run(...inSh(command), { ...this.workspace, signal, onText: (text) => (unseen += text) }),
    ]).then(() => (hasEnded = true));
    try {
      await meanwhile(async (pattern) => {
        await waitFor(`${command} to print ${pattern}`, () => hasEnded || pattern.test(unseen));
        const text = unseen;
        unseen = "";
        this.show("output", text.trimEnd());
        mustMatch(command, text, [pattern]);
      });
    } finally {
      stop.abort();
      await ended;
    }
  }
}

/** With `exec`, a signal reaches the command and not a shell around it. */
function inSh(command: string): [program: string, args: string[]] {
  return ["/bin/sh", ["-c", `exec ${command}`]];
}

function mustMatch(command: string, text: string, patterns: RegExp[]): void {
  const unmatched = patterns.filter((pattern) => !pattern.test(text));
  if (unmatched.length > 0) throw new Error(`${command} did not print ${unmatched.join(" or ")}.`);
}
