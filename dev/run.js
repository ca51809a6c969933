// Runs a TypeScript script of this repository, from a fresh clone too: node dev/run.js SCRIPT [ARGUMENTS]
const { spawnSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const path = require("node:path");

const root = path.dirname(__dirname);
const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Install Node.js 20.19 or later: this is ${process.version}.`);
  process.exit(1);
}

// npm writes this file last, so an interrupted install is done again.
if (!existsSync(path.join(root, "node_modules", ".package-lock.json"))) {
  console.error("Installing the npm dependencies...");
  const install = spawnSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: "inherit",
  });
  if (install.error) console.error(`Install npm: ${install.error.message}`);
  if (install.status !== 0) process.exit(1);
}

// Without this, ts-node leaves a cache in the system's temporary folder, which saves it hardly any time.
process.env.DISABLE_V8_COMPILE_CACHE = "1";
require("ts-node").register({ transpileOnly: true, project: path.join(root, "tsconfig.json") });
delete process.env.DISABLE_V8_COMPILE_CACHE;
process.argv.splice(1, 2, path.resolve(process.argv[2]));
require(process.argv[1]);
