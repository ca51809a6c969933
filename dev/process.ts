import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const repository = path.dirname(__dirname);

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. An undefined value removes the variable. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Interrupts the program as Ctrl-C would. The run fails once the program has ended. */
  signal?: AbortSignal;
  /** Gets both streams' text as it arrives. */
  onText?: (text: string) => void;
}

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  text: string;
}

/** Runs a program to its end, whatever its exit code. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const { cwd, signal } = options;
    signal?.throwIfAborted();
    const child = spawn(program, args, { cwd, env: { ...process.env, ...options.env } });
    const interrupt = () => child.kill("SIGINT");
    signal?.addEventListener("abort", interrupt);
    const output = { stdout: "", stderr: "", text: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
        output.text += text;
        options.onText?.(text);
      });
    }
    // A program may exit without reading its input; its exit code tells the rest.
    child.stdin.on("error", () => undefined).end(options.input);
    child.on("error", reject).on("close", (code) => {
      signal?.removeEventListener("abort", interrupt);
      if (signal?.aborted) reject(signal.reason as Error);
      else resolve({ code: code ?? 128, ...output });
    });
  });
}

/** Runs a program that must succeed, and returns its standard output. */
export async function mustRun(program: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { code, stdout, text } = await run(program, args, options);
  if (code !== 0) throw new Error(`${path.basename(program)} ${args.join(" ")} exited with ${code}:\n${text}`);
  return stdout;
}

/** During the work, Ctrl-C and its like abort the signal and do not end the process, so the work can clean up. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const names = ["SIGINT", "SIGTERM", "SIGHUP"];
  const controller = new AbortController();
  const abort = () => controller.abort(new Error("Interrupted."));
  for (const name of names) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of names) process.off(name, abort);
    controller.signal.throwIfAborted();
  }
}

export function findOnPath(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((directory) => path.resolve(directory, program))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
      } catch {
        return false;
      }
    });
}

/** PATH with these folders in front. */
export function pathWith(...directories: string[]): string {
  return [...directories, process.env.PATH].join(path.delimiter);
}

/** Polls until the probe gives something truthy. A probe that throws is tried again. */
export async function waitFor<T>(what: string, probe: () => T | Promise<T>, seconds = 120): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  let cause = "";
  for (let pause = 25; Date.now() < deadline; pause = Math.min(pause * 2, 400)) {
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = `: ${messageOf(error)}`;
    }
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for ${what} after ${seconds} s${cause}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The body of a script: a failure is its message and exit code 1, with no stack. */
export function script(main: () => Promise<unknown>): void {
  main().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  });
}
