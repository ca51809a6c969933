import path from "node:path";
import { type Finished, run, type RunOptions } from "../../dev/process";
import { packageDirectory, tempDirectory } from "./files";

/** The command line's entry file, for a test that starts the process itself. */
export function cliPath(): string {
  return path.join(packageDirectory(), "dist", "cli", "main.js");
}

/**
 * Runs `plumbline`, by default in an empty folder and with no cluster. Give it `env: { KUBECONFIG }`, or a stack's
 * `{ cwd: stack.directory, env: stack.env }`.
 */
export function plumbline(args: string[], options: RunOptions = {}): Promise<Finished> {
  return run(process.execPath, [cliPath(), ...args], { ...options, cwd: options.cwd ?? tempDirectory() });
}
