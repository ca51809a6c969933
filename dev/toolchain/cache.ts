import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interruptible } from "../process";

/** Where programs are kept, outside the checkout. */
export function cacheDirectory(): string {
  const { PLUMBLINE_TOOLS, XDG_CACHE_HOME } = process.env;
  return path.resolve(
    PLUMBLINE_TOOLS || path.join(XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "plumbline-tools"),
  );
}

/** Creates and fills the folder. Ctrl-C aborts the signal. */
type Install = (directory: string, signal: AbortSignal) => Promise<unknown>;

/** A folder of the cache, filled by `install` the first time. Concurrent runs wait for the one that installs. */
export async function cached(name: string, activity: string, install: Install): Promise<string> {
  const directory = path.join(cacheDirectory(), name);
  if (!isComplete(directory)) {
    await withProgress(activity, () => interruptible((signal) => installOnce(directory, install, signal)));
  }
  return directory;
}

const COMPLETE = ".complete";
const isComplete = (directory: string) => existsSync(path.join(directory, COMPLETE));

async function installOnce(directory: string, install: Install, signal: AbortSignal): Promise<void> {
  const lock = `${directory}.lock`;
  const discard = () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  mkdirSync(path.dirname(directory), { recursive: true });
  while (!takeLock(lock)) await sleep(500, undefined, { signal });
  try {
    if (isComplete(directory)) return;
    // A run that was killed may have left a part.
    discard();
    await install(directory, signal);
    writeFileSync(path.join(directory, COMPLETE), "");
  } catch (error) {
    discard();
    throw error;
  } finally {
    rmSync(lock, { force: true });
  }
}

async function withProgress(activity: string, work: () => Promise<void>): Promise<void> {
  const started = Date.now();
  const say = (state: string) => process.stderr.write(`  ${state}, ${Math.round((Date.now() - started) / 1000)} s\n`);
  process.stderr.write(`${activity}...\n`);
  const ticker = setInterval(say, 30_000, "working");
  try {
    await work();
    say("done");
  } finally {
    clearInterval(ticker);
  }
}

/** The lock is a hard link, so that it never exists without its holder's process id. */
function takeLock(lock: string): boolean {
  const claim = `${lock}.${process.pid}`;
  writeFileSync(claim, String(process.pid));
  try {
    linkSync(claim, lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    if (holderIsGone(lock)) rmSync(lock, { force: true });
    return false;
  } finally {
    rmSync(claim);
  }
}

function holderIsGone(lock: string): boolean {
  try {
    process.kill(Number(readFileSync(lock, "utf8")), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
