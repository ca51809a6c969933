import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, pathWith, repository, run } from "../../../dev/process";
import { cached } from "../../../dev/toolchain/cache";
import { buildGoProgram } from "../../../dev/toolchain/go";
import { pulumiTools } from "../../../dev/toolchain/pulumi";
import { tempDirectory } from "../../support/files";

let tools: string;
const { PATH } = process.env;

beforeEach(() => {
  tools = process.env.PLUMBLINE_TOOLS = tempDirectory();
  jest.spyOn(process.stderr, "write").mockReturnValue(true);
});

afterEach(() => {
  process.env.PATH = PATH;
  jest.restoreAllMocks();
});

function folderWithProgram(name: string, script: string): string {
  const folder = tempDirectory({ [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(path.join(folder, name), 0o755);
  return folder;
}

describe("the tool cache", () => {
  it("installs once, however many ask at the same time", async () => {
    const install = jest.fn(async (directory: string) => sleep(20).then(() => mkdirSync(directory)));
    await Promise.all([1, 2, 3].map(() => cached("tool", "Installing", install)));
    await cached("tool", "Installing", install);
    expect(install).toHaveBeenCalledTimes(1);
  });

  it("keeps nothing of an install that failed half way", async () => {
    const broken = async (directory: string) => {
      mkdirSync(path.join(directory, "half"), { recursive: true });
      throw new Error("no network");
    };
    await expect(cached("tool", "Installing", broken)).rejects.toThrow("no network");
    expect(readdirSync(tools)).toEqual([]);
  });

  it("starts afresh after an install that was killed", async () => {
    mkdirSync(path.join(tools, "tool", "half"), { recursive: true });
    expect(readdirSync(await cached("tool", "Installing", async (directory) => mkdirSync(directory)))).toEqual([
      ".complete",
    ]);
  });

  it("takes over the lock of a process that has died", async () => {
    writeFileSync(path.join(tools, "tool.lock"), String(spawnSync("true").pid));
    await cached("tool", "Installing", async (directory) => mkdirSync(directory));
    expect(readdirSync(tools)).toEqual(["tool"]);
  });
});

describe("Pulumi", () => {
  it("is used as it is when it is on PATH", async () => {
    process.env.PATH = folderWithProgram("pulumi", "exit 0");
    const pulumi = path.join(process.env.PATH, "pulumi");
    expect(await pulumiTools()).toEqual({ pulumi, directories: [] });
  });

  it("is built with the hosts of the languages that are asked for, or else with all", async () => {
    process.env.PATH = folderWithProgram("go", "exit 0");
    const built = () => readdirSync(path.join(tools, "go")).map((name) => name.replace(/-\w+$/, ""));
    await pulumiTools(["nodejs"]);
    expect(built().sort()).toEqual(["pulumi", "pulumi-language-nodejs", "pulumi-resource-kubernetes"]);
    await pulumiTools();
    expect(built()).toContain("pulumi-language-yaml");
    expect(built()).toHaveLength(4);
  });

  it("keeps none of Go's temporary files after a build that was cut short", async () => {
    process.env.PATH = pathWith(folderWithProgram("go", "mktemp -d; exit 1"));
    const message = await buildGoProgram({ name: "tool", requires: [], main: "." }, "").catch(messageOf);
    const temporary = message.trim().split("\n").at(-1)!;
    expect(temporary).toMatch(/^\/.*tmp\./);
    expect(existsSync(temporary)).toBe(false);
  });

  it("says what to install when there is neither Pulumi nor Go", async () => {
    process.env.PATH = tempDirectory();
    await expect(pulumiTools()).rejects.toThrow(/^Install Pulumi .* or Go to build it\.$/);
  });
});

it("ends the demo with one line when no conda program is installed", async () => {
  const env = { PATH: tempDirectory(), PLUMBLINE_TOOLS: tools };
  const { code, text } = await run(process.execPath, ["dev/run.js", "dev/demo/main.ts"], { cwd: repository, env });
  expect(text).toMatch(/^Installing .*\nInstall micromamba .*\n$/);
  expect(code).toBe(1);
});

it("stops an install at Ctrl-C, and keeps nothing of it", async () => {
  const half = 'while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/half"; kill -INT $PPID; exec sleep 600';
  const env = { PATH: pathWith(folderWithProgram("micromamba", half)), PLUMBLINE_TOOLS: tools };
  const { code, text } = await run(process.execPath, ["dev/run.js", "dev/demo/main.ts"], { cwd: repository, env });
  expect(text).toMatch(/\nInterrupted\.\n$/);
  expect(code).toBe(1);
  expect(readdirSync(path.join(tools, "conda"))).toEqual([]);
});
