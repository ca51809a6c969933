import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { repository, run } from "../../../dev/process";
import { cached } from "../../../dev/toolchain/cache";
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

describe("the tool cache", () => {
  it("installs once, however many ask at the same time", async () => {
    const install = jest.fn(async (directory: string) => sleep(20).then(() => mkdirSync(directory)));
    await Promise.all([1, 2, 3].map(() => cached("tool", "Installing", install)));
    await cached("tool", "Installing", install);
    expect(install).toHaveBeenCalledTimes(1);
  });

  it("starts afresh after an install that failed half way", async () => {
    const broken = async (directory: string) => {
      mkdirSync(path.join(directory, "half"), { recursive: true });
      throw new Error("no network");
    };
    await expect(cached("tool", "Installing", broken)).rejects.toThrow("no network");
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
    process.env.PATH = tempDirectory({ pulumi: "" });
    const pulumi = path.join(process.env.PATH, "pulumi");
    chmodSync(pulumi, 0o755);
    expect(await pulumiTools()).toEqual({ pulumi, directories: [] });
  });

  it("says what to install when there is neither Pulumi nor Go", async () => {
    process.env.PATH = tempDirectory();
    await expect(pulumiTools()).rejects.toThrow(/^Install Pulumi .* or Go to build it\.$/);
  });
});

it("ends the demo with one line when no conda program is installed", async () => {
  const env = { PATH: tempDirectory(), PLUMBLINE_TOOLS: tools };
  const { code, text } = await run(process.execPath, ["dev/run.js", "dev/demo.ts"], { cwd: repository, env });
  expect(text).toMatch(/^Installing .*\nInstall micromamba .*\n$/);
  expect(code).toBe(1);
});
