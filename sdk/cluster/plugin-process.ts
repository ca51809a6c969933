import { spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SecretSet } from "../secrets/secret-set";
import { unlessAborted } from "./abort";
import { ClusterError, codeOf } from "./errors";
import { plainText, StderrRelay, type StderrListener } from "./plugin-stderr";

/** A program that a kubeconfig names, and that prints credentials. */
export interface Plugin {
  /** What errors call it, such as `exec plugin "kubelogin"`. */
  label: string;
  command: string;
  args: string[];
  /** From the kubeconfig. The plugin also inherits this process's environment. */
  env?: Record<string, string>;
  /** Where it runs. @default the working directory */
  directory?: string;
  execInfo?: string;
  /** A command line for the shell to run, in place of `command` and `args`. */
  shellCommand?: string;
  installHint?: string;
}

export interface PluginOptions {
  timeoutMs: number;
  onStderr: StderrListener;
  /** Ends the wait, and the plugin too unless another caller waits for it. */
  signal?: AbortSignal;
}

const SHORTEST_SECRET = 12;
const STDERR_IN_ERROR = 500;
/** How long to wait for the end of standard error, which a browser that the plugin opened may keep open for hours. */
const STDERR_DRAIN_MS = 100;

interface SharedRun {
  output: Promise<string>;
  waiting: number;
  stop: AbortController;
}

const running = new Map<string, SharedRun>();

/** The plugin's standard output. Clusters that need the same plugin at once share a run, so a person logs in once. */
export async function runPlugin(plugin: Plugin, options: PluginOptions): Promise<string> {
  options.signal?.throwIfAborted();
  const key = JSON.stringify(plugin);
  const stop = new AbortController();
  const shared = running.get(key) ?? { output: run(plugin, options, stop.signal), waiting: 0, stop };
  running.set(key, shared);
  shared.waiting++;
  try {
    return await unlessAborted(shared.output, options.signal);
  } finally {
    if (--shared.waiting === 0) {
      running.delete(key);
      shared.stop.abort();
    }
  }
}

export function pluginFailure({ label }: Plugin, cause: string): ClusterError {
  return new ClusterError(`the kubeconfig's ${label} failed: ${cause}`, { reason: "Credentials" });
}

async function run(plugin: Plugin, { timeoutMs, onStderr }: PluginOptions, stopped: AbortSignal): Promise<string> {
  const parameters = longParameters(plugin);
  // A login prompt's link starts with the issuer's URL, which is public. With that hidden, nobody could log in.
  const hiddenInPrompts = parameters.filter((it) => !isIssuerUrl(it)).map(({ value }) => value);
  const relay = new StderrRelay(basename(plugin.command), hiddenInPrompts, onStderr);
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([timeout, stopped]);
  let [stdout, stderr] = ["", ""];
  const stderrForError = () => {
    const secrets = parameters.map(({ value }) => plainText(value)).filter(Boolean);
    return new SecretSet(secrets).mask(plainText(stderr)).trim().slice(-STDERR_IN_ERROR);
  };

  let child: ReturnType<typeof start> | undefined;
  try {
    child = start(plugin);
    await once(child, "spawn");
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (stdout += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      stderr += chunk;
      relay.write(chunk);
    });
    const stderrEnded = new Promise((resolve) => child?.stderr.once("close", resolve));
    await Promise.all([once(child, "exit", { signal }), once(child.stdout, "end", { signal })]);
    await Promise.race([stderrEnded, sleep(STDERR_DRAIN_MS, undefined, { ref: false })]);
  } catch (error) {
    child?.kill("SIGKILL");
    // A killed plugin's own children may keep its output open.
    child?.stdout?.destroy();
    const timedOut = `it did not finish in ${timeoutMs / 1000} s. ${stderrForError()}`.trim();
    throw pluginFailure(plugin, timeout.aborted ? timedOut : whyNotStarted(error, plugin));
  } finally {
    // Closing the pipe could kill a browser that still writes to it.
    if (child?.stderr instanceof Socket) child.stderr.removeAllListeners("data").unref();
    relay.end();
  }
  if (child.exitCode === 0) return stdout;
  throw pluginFailure(plugin, stderrForError() || "it exited with an error and no message");
}

function start({ command, args, env, directory, execInfo, shellCommand }: Plugin) {
  return spawn(shellCommand ?? command, shellCommand ? [] : args, {
    shell: shellCommand !== undefined,
    cwd: directory,
    env: { ...process.env, ...env, ...(execInfo && { KUBERNETES_EXEC_INFO: execInfo }) },
    stdio: ["ignore", "pipe", "pipe"],
  });
}

function whyNotStarted(error: unknown, { installHint = "" }: Plugin): string {
  const code = codeOf(error);
  if (code !== "ENOENT") return `it could not be started (${code})`;
  return `it is not installed. ${plainText(installHint)}`.trim();
}

interface Parameter {
  /** The option or the environment variable. */
  name: string;
  value: string;
}

/** The arguments and environment values that are long enough to be secrets. A plugin may print them. */
function longParameters({ args, env = {} }: Plugin): Parameter[] {
  const all = [
    ...Object.entries(env).map(([name, value]) => ({ name, value })),
    ...args.map((value, index) => ({ name: /^-[\w-]+$/.exec(args[index - 1] ?? "")?.[0] ?? "", value })),
  ];
  return all
    .map(({ name, value }) => {
      const option = /^--[\w-]+=/.exec(value)?.[0];
      return option ? { name: option, value: value.slice(option.length) } : { name, value };
    })
    .filter(({ value }) => value.length >= SHORTEST_SECRET && !/^--[a-z-]+$/.test(value));
}

function isIssuerUrl({ name, value }: Parameter): boolean {
  return /issuer/i.test(name) && /^https?:\/\/[^@?#\s]+$/.test(value);
}
