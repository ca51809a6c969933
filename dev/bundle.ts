import path from "node:path";
import { buildSync } from "esbuild";
import { repository } from "./process";

/**
 * Writes the command line as one file, which starts much sooner than its hundreds of modules. What it loads on demand
 * still runs only then. Names are kept, so stack traces can be read, and dependencies stay in node_modules.
 */
export function bundleCommandLine(dist: string): void {
  buildSync({
    absWorkingDir: repository,
    entryPoints: ["sdk/cli/main.ts"],
    outfile: path.join(dist, "cli", "main.js"),
    bundle: true,
    packages: "external",
    platform: "node",
    target: "node20",
    logLevel: "error",
  });
}
