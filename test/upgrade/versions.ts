import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { type Finished, repository, run, type RunOptions } from "../../dev/process";
import { buildRelease } from "../../dev/releases/build";
import { packageDirectory, tempDirectory } from "../support/files";

/** One version of the package, laid out as it is published. */
export class Version {
  constructor(readonly directory: string) {}

  json(file: string): any {
    return JSON.parse(readFileSync(path.join(this.directory, file), "utf8"));
  }

  /** Runs its command line. */
  plumbline(args: string[], options: RunOptions = {}): Promise<Finished> {
    const bin = path.join(this.directory, this.json("package.json").bin.plumbline);
    return run(process.execPath, [bin, ...args], { ...options, cwd: options.cwd ?? tempDirectory() });
  }
}

export const workingTree = () => new Version(packageDirectory());

/** A new copy of a release. It has its own dependencies, and of the working tree's only the Pulumi SDKs. */
export async function released(commit: string): Promise<Version> {
  const built = new Version(await buildRelease(commit));
  const root = tempDirectory();
  const directory = path.join(root, "release");
  for (const name of ["package.json", ...built.json("package.json").files]) {
    cpSync(path.join(built.directory, name), path.join(directory, name), { recursive: true });
  }
  symlinkSync(path.join(built.directory, "node_modules"), path.join(directory, "node_modules"));
  mkdirSync(path.join(root, "node_modules"));
  symlinkSync(path.join(repository, "node_modules", "@pulumi"), path.join(root, "node_modules", "@pulumi"));
  return new Version(directory);
}

export interface Both<T> {
  was: T;
  now: T;
}

/** The same thing from a release and from the working tree. */
export async function fromBoth<T>(release: Version, ask: (version: Version) => T | Promise<T>): Promise<Both<T>> {
  const [was, now] = await Promise.all([ask(release), ask(workingTree())]);
  return { was, now };
}
