import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { listAt, textAt } from "../../sdk/kube/object";
import { findOnPath, mustRun } from "../process";
import { cached } from "./cache";

export interface GoProgram {
  name: string;
  /** What `go get` is given. */
  requires: string[];
  /** A package to build, or the files of a main package of our own. */
  main: string | Record<string, string>;
  /** A `module@version` whose `replace` lines to repeat. Go reads those of the main module only. */
  replacesOf?: string;
  /** A change to one file of a `module@version`, made in a copy. */
  edit?: SourceEdit;
  linkerFlags?: string;
  env?: NodeJS.ProcessEnv;
}

interface SourceEdit {
  module: string;
  file: string;
  from: string;
  to: string;
}

/** Builds a program as the dependency of an empty module, unless it is cached. Returns its path. */
export async function buildGoProgram(program: GoProgram, adviceWithoutGo: string): Promise<string> {
  const { name, requires, main, replacesOf, edit, linkerFlags = "", env } = program;
  const hash = createHash("sha256").update(JSON.stringify(program)).digest("hex").slice(0, 10);
  const activity = `Building ${name} from its Go modules (once; it can take 10 minutes on two cores)`;
  const directory = await cached(path.join("go", `${name}-${hash}`), activity, async (cwd, signal) => {
    if (!findOnPath("go")) throw new Error(adviceWithoutGo);
    // An interrupted Go leaves its temporary files behind. Here they are discarded with the rest.
    const TMPDIR = path.join(cwd, ".tmp");
    const go = (...args: string[]) => mustRun("go", args, { cwd, signal, env: { GOWORK: "off", TMPDIR, ...env } });
    mkdirSync(TMPDIR, { recursive: true });
    await go("mod", "init", "plumbline/tool");
    if (typeof main !== "string") {
      for (const [file, text] of Object.entries(main)) writeFileSync(path.join(cwd, file), text);
    }
    if (replacesOf) await go("mod", "edit", ...(await replaceFlags(replacesOf)));
    if (edit) {
      await editedCopy(edit, path.join(cwd, "edited"));
      await go("mod", "edit", `-replace=${edit.module}=./edited`);
    }
    await go("get", ...requires);
    const flags = ["-mod=mod", "-trimpath", "-buildvcs=false", "-ldflags", `-s -w ${linkerFlags}`];
    await go("build", ...flags, "-o", path.join("bin", name), typeof main === "string" ? main : ".");
  });
  return path.join(directory, "bin", name);
}

/** The read-only folder of a `module@version`, downloaded if need be. */
export async function moduleDirectory(module: string): Promise<string> {
  const directory = textAt(await goJson("mod", "download", "-json", module), "Dir");
  if (!directory) throw new Error(`Go gave no folder for ${module}.`);
  return directory;
}

async function replaceFlags(module: string): Promise<string[]> {
  const file = await goJson("mod", "edit", "-json", path.join(await moduleDirectory(module), "go.mod"));
  const side = (line: unknown, key: string) =>
    [textAt(line, key, "Path"), textAt(line, key, "Version")].filter(Boolean).join("@");
  return listAt(file, "Replace").map((line) => `-replace=${side(line, "Old")}=${side(line, "New")}`);
}

async function editedCopy({ module, file, from, to }: SourceEdit, copy: string): Promise<void> {
  cpSync(await moduleDirectory(module), copy, { recursive: true });
  await mustRun("chmod", ["-R", "u+w", copy]);
  const text = readFileSync(path.join(copy, file), "utf8");
  if (!text.includes(from)) throw new Error(`${file} of ${module} does not contain ${from}.`);
  writeFileSync(path.join(copy, file), text.replace(from, to));
}

async function goJson(...args: string[]): Promise<unknown> {
  return JSON.parse(await mustRun("go", args, { env: { GOWORK: "off" } }));
}
