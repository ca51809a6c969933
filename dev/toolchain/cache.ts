import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Where programs are kept, outside the checkout. */
export function cacheDirectory(): string {
  const { PLUMBLINE_TOOLS, XDG_CACHE_HOME } = process.env;
  return path.resolve(
    PLUMBLINE_TOOLS || path.join(XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "plumbline-tools"),
  );
}

/** A folder of the cache, filled by `install` the first time. Concurrent runs wait for the one that installs. */
export async function cached(
  name: string,
  activity: string,
  install: (directory: string) => Promise<unknown>,
): Promise<string> {
  const directory = path.join(cacheDirectory(), name);
  const complete = path.join(directory, ".complete");
  if (existsSync(complete)) return directory;

  mkdirSync(path.dirname(directory), { recursive: true });
  const lock = `${directory}.lock`;
  await withProgress(activity, async () => {
    while (!takeLock(lock)) await sleep(500);
    try {
      if (existsSync(complete)) return;
      rmSync(directory, { recursive: true, force: true });
      await install(directory);
      writeFileSync(complete, "");
    } finally {
      rmSync(lock, { force: true });
    }
  });
  return directory;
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
