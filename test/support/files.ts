import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { quickPackage } from "../../dev/transpile";

const runDirectory = () => process.env.PLUMBLINE_TEST_RUN ?? os.tmpdir();

/** `prefix-1a2b3c`, short enough for any Kubernetes name. */
export function uniqueName(prefix: string): string {
  return `${prefix.slice(0, 56)}-${randomBytes(3).toString("hex")}`;
}

/** A new folder with these files in it. It is removed when the run ends. */
export function tempDirectory(files: Record<string, string> = {}): string {
  const directory = mkdtempSync(path.join(runDirectory(), "tmp-"));
  writeFiles(directory, files);
  return directory;
}

export function writeFiles(directory: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    writeFileSync(path.join(directory, name), text);
  }
}

let built: string | undefined;

/** The library as JavaScript, for other processes to load. It is transpiled once in a Jest run. */
export function packageDirectory(): string {
  return (built ??= process.env.PLUMBLINE_TEST_RUN ? sharedPackage() : newPackage());
}

function newPackage(): string {
  const directory = tempDirectory();
  quickPackage(directory);
  return directory;
}

function sharedPackage(): string {
  const directory = path.join(runDirectory(), "package");
  try {
    if (!existsSync(directory)) renameSync(newPackage(), directory);
  } catch (error) {
    // Another worker may have got there first.
    if (!existsSync(directory)) throw error;
  }
  return directory;
}
