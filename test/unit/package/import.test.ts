import { mustRun } from "../../../dev/process";
import { linkDependencies } from "../../../dev/transpile";
import { packageDirectory, tempDirectory } from "../../support/files";

// Node's own loader reads the modules' files, so only calls from other code count.
const OBSERVER = `
  require("@pulumi/pulumi");
  require("@pulumi/kubernetes");
  const calls = [];
  const fs = require("node:fs");
  const watched = [fs, fs.promises, require("node:child_process"), require("node:dns"), require("node:net").Socket.prototype];
  for (const owner of watched) {
    for (const [name, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof value !== "function" || !writable || !/^[a-z]/.test(name) || name === "constructor") continue;
      owner[name] = Object.assign(function (...args) {
        if (name === "connect" || !/node:/.test(new Error().stack.split("\\n")[2])) calls.push(name);
        return value.apply(this, args);
      }, value);
    }
  }
  const before = new Set(Object.keys(require.cache));
  require(process.argv[2]);
  process.once("beforeExit", () => {
    const modules = Object.keys(require.cache).filter((file) => !before.has(file));
    console.log(JSON.stringify({ calls, modules }));
  });`;

async function observeImport(module: string): Promise<{ calls: string[]; modules: string[] }> {
  const cwd = tempDirectory({
    "observer.js": OBSERVER,
    "reader.js": `require("node:fs").existsSync("plumbline.yaml");`,
  });
  linkDependencies(cwd, packageDirectory());
  return JSON.parse(await mustRun(process.execPath, ["observer.js", module], { cwd }));
}

describe("importing the library", () => {
  it("does no I/O and loads no Kubernetes client", async () => {
    const { calls, modules } = await observeImport("pulumi-plumbline");
    expect(calls).toEqual([]);
    expect(modules).toContainEqual(expect.stringMatching(/dist\/index\.js$/));
    expect(modules.filter((file) => file.includes("@kubernetes/client-node"))).toEqual([]);
  });

  it("would be caught if it did", async () => {
    expect((await observeImport("./reader.js")).calls).toEqual(["existsSync"]);
  });
});

function modulesLoadedBy(command: string): Promise<string> {
  const file = JSON.stringify(`${packageDirectory()}/dist/cli/commands/${command}.js`);
  return mustRun(process.execPath, ["-p", `require(${file}); Object.keys(require.cache).join("\\n")`]);
}

test.each(["diff", "repair", "export"])("the command line loads no Pulumi for %s", async (command) => {
  const loaded = await modulesLoadedBy(command);
  expect(loaded).toContain("/cluster/cluster.js");
  expect(loaded).not.toContain("@pulumi");
});

test("diff starts with no source, format or credential plugin loaded", async () => {
  const loaded = await modulesLoadedBy("diff");
  expect(loaded).toContain("/sources/load.js");
  expect(loaded).not.toMatch(/sources\/(stack|manifests)|report\/(sarif|junit|prometheus)|exec-plugin|auth-provider/);
});
