// npm run test:versions [-- kubernetes|node [JEST ARGUMENTS]]: the tests at the other ends of what is supported.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { mustRun, pathWith, repository, script } from "./process";
import { condaPackages } from "./toolchain/conda";

const OLDEST_KUBERNETES = "1.29";
const NEWEST_NODE = "24";
/** Matches the test files that run the drift cases. */
const DRIFT_CASE_TESTS = "test/cluster/.*cases";

async function show(command: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const [program = "", ...args] = command;
  const [code] = await once(spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`${command.join(" ")} failed.`);
}

async function oldestKubernetes(jestArguments: string[]): Promise<void> {
  console.log(`Kubernetes ${OLDEST_KUBERNETES}`);
  const tests = jestArguments.length > 0 ? jestArguments : [DRIFT_CASE_TESTS];
  const env = { PLUMBLINE_KUBERNETES: OLDEST_KUBERNETES, PLUMBLINE_CLUSTER: undefined };
  await show(["npm", "test", "--", ...tests], repository, env);
}

/** In a copy, so that the checkout keeps its own dependencies and lock file. */
async function newestNode(jestArguments: string[]): Promise<void> {
  const env = { PATH: pathWith(path.join(await condaPackages([`nodejs=${NEWEST_NODE}`]), "bin")) };
  const copy = mkdtempSync(path.join(os.tmpdir(), "plumbline-versions-"));
  process.on("exit", () => rmSync(copy, { recursive: true, force: true, maxRetries: 3 }));
  const files = await mustRun("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: repository,
  });
  for (const file of files.split("\0").filter((name) => name && existsSync(path.join(repository, name)))) {
    cpSync(path.join(repository, file), path.join(copy, file));
  }
  const quietly = ["--ignore-scripts", "--no-audit", "--no-fund"];
  await show(["npm", "install", "--save-dev", "--save-exact", ...quietly, "@pulumi/pulumi@latest"], copy, env);
  const versions = "`Node ${process.version}, @pulumi/pulumi ${require('@pulumi/pulumi/package.json').version}`";
  await show(["node", "--print", versions], copy, env);
  await show(["npm", "test", "--", ...jestArguments], copy, env);
}

script(async () => {
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
  const [part, ...jestArguments] = process.argv.slice(2);
  if (part !== undefined && part !== "kubernetes" && part !== "node") {
    throw new Error(`"${part}" is not a part. Give "kubernetes", "node", or nothing for both.`);
  }
  if (part !== "node") await oldestKubernetes(jestArguments);
  if (part !== "kubernetes") await newestNode(jestArguments);
});
