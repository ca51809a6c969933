import { cpSync } from "node:fs";
import path from "node:path";
import { mustRun, repository } from "../../dev/process";
import { tempDirectory } from "./files";

/** A git repository of the working tree, which has never been built. */
export async function snapshotRepository(): Promise<string> {
  const clone = tempDirectory();
  const filter = (file: string) => !["node_modules", "dist", ".git"].includes(path.relative(repository, file));
  cpSync(repository, clone, { recursive: true, filter });
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgSign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  for (const args of [["init"], ["add", "."], ["commit", "--no-verify", "--message", "Snapshot"]]) {
    await mustRun("git", [...settings, ...args], { cwd: clone });
  }
  return clone;
}
