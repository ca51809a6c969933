import { addAbortSignal } from "node:stream";

/** What a command may do with the process's three streams. */
export interface Terminal {
  /** Results, on stdout. */
  print(text: string): void;
  /** Everything else, on stderr. */
  tell(text: string): void;
  /** A line that the next output replaces. Nothing is shown unless stderr is a terminal. */
  progress(text: string): void;
  /** Absent when there is nobody to ask. */
  confirm?: (question: string) => Promise<boolean>;
  input(): AsyncIterable<Buffer | string>;
  /** Whether stdout may have color. */
  color: boolean;
  /** Set while the reader of stdout is behind. It resolves when there is room again. */
  backedUp?: () => Promise<void> | undefined;
  /** From this call on, SIGINT, SIGTERM and the loss of stdout abort the signal, and give the command a moment to end. */
  stopSignal?: () => AbortSignal;
}

const CLEAR_LINE = "\r\u001b[K";

export function processTerminal(): Terminal {
  const { stdout, stderr, env } = process;
  const capable = env.TERM !== "dumb";
  let showsProgress = false;
  let stop: AbortSignal | undefined;
  const clear = () => {
    if (showsProgress) stderr.write(CLEAR_LINE);
    showsProgress = false;
  };
  const writeTo = (stream: NodeJS.WriteStream) => (text: string) => {
    clear();
    stream.write(text);
  };
  return {
    print: writeTo(stdout),
    tell: writeTo(stderr),
    progress(text) {
      if (!stderr.isTTY || !capable) return;
      stderr.write(CLEAR_LINE + text.slice(0, (stderr.columns || 80) - 1));
      showsProgress = true;
    },
    get confirm() {
      return process.stdin.isTTY ? ask : undefined;
    },
    input: () => (stop ? addAbortSignal(stop, process.stdin) : process.stdin),
    color: !env.NO_COLOR && stdout.isTTY && capable,
    backedUp: () => (stdout.writableNeedDrain ? new Promise((resolve) => stdout.once("drain", resolve)) : undefined),
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a watcher needs it.
    stopSignal: () => (stop ??= (require("./stop") as typeof import("./stop")).stopSignal()),
  };
}

/** One reader for all questions, so that an answer that is typed ahead is not lost. */
let answers: AsyncIterator<string> | undefined;

async function ask(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  process.stderr.write(`${question} [y/N] `);
  answers ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  process.stdin.resume();
  const answer = await answers.next();
  process.stdin.pause();
  if (answer.done) process.stderr.write("\n");
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}
