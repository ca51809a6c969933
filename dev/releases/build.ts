import { mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { findOnPath, mustRun, repository, run } from "../process";
import { cached } from "../toolchain/cache";
import { RELEASES } from "./list";

/** The released commits that this checkout lacks, as a shallow clone or a tarball does. */
export async function missingReleases(): Promise<string[]> {
  const missing: string[] = [];
  for (const { commit } of RELEASES) {
    const found =
      findOnPath("git") && (await run("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: repository }));
    if (!found || found.code !== 0) missing.push(commit);
  }
  return missing;
}

/**
 * A folder of the cache with that commit, built by its own script from its own lock file. Only its runtime dependencies
 * are left in `node_modules`: the Pulumi SDKs are peers, which the program brings.
 */
export function buildRelease(commit: string): Promise<string> {
  return cached(
    path.join("releases", commit),
    `Building the release ${commit.slice(0, 7)} (once)`,
    async (cwd, signal) => {
      const archive = path.join(cwd, "source.tar");
      const npm = (...args: string[]) => mustRun("npm", [...args, "--no-audit", "--no-fund"], { cwd, signal });
      mkdirSync(cwd);
      await mustRun("git", ["archive", "--output", archive, commit], { cwd: repository });
      await mustRun("tar", ["-xf", archive], { cwd });
      rmSync(archive);
      await npm("ci", "--include=dev", "--prefer-offline", "--ignore-scripts");
      await npm("run", "build");
      await npm("prune", "--omit=dev", "--omit=peer", "--ignore-scripts");
      // npm keeps a package that is both a peer and a development dependency.
      rmSync(path.join(cwd, "node_modules", "@pulumi"), { recursive: true, force: true });
    },
  );
}
