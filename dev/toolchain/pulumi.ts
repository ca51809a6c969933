import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { findOnPath, mustRun } from "../process";
import { cached } from "./cache";
import { providerSchema } from "./provider-schema";

interface GoProgram {
  name: string;
  /** What `go get` is given. */
  requires: string[];
  /** A package to build, or the files of a main package of our own. */
  main: string | Record<string, string>;
  linkerFlags?: string;
  env?: NodeJS.ProcessEnv;
}

const CLI = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
const CLI_VERSION = "v3.248.0";
const YAML_HOST = "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml";
const PROVIDER_4_25_0 = "github.com/pulumi/pulumi-kubernetes/provider/v4@v4.0.0-20260115033456-f47bc2d6f199";

function goPrograms(): GoProgram[] {
  const source = (file: string) => readFileSync(path.join(__dirname, file), "utf8");
  const cli = ["-tool", `${CLI}@${CLI_VERSION}`];
  return [
    {
      name: "pulumi",
      requires: cli,
      main: CLI,
      linkerFlags: `-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${CLI_VERSION}`,
    },
    { name: "pulumi-language-nodejs", requires: cli, main: { "main.go": source("node-host.go") } },
    { name: "pulumi-language-yaml", requires: ["-tool", `${YAML_HOST}@v1.36.0`], main: YAML_HOST },
    {
      name: "pulumi-resource-kubernetes",
      requires: [PROVIDER_4_25_0],
      main: { "main.go": source("provider.go"), "schema.json": providerSchema() },
      env: { CGO_ENABLED: "0" },
    },
  ];
}

export interface PulumiTools {
  /** The command line's path. */
  pulumi: string;
  /** Folders to put in front of PATH. None for an installed Pulumi, which brings or downloads its own plugins. */
  directories: string[];
}

/** The `pulumi` on PATH as it is, or else one built from its Go modules. */
export async function pulumiTools(): Promise<PulumiTools> {
  const installed = findOnPath("pulumi");
  if (installed) return { pulumi: installed, directories: [] };
  const built: string[] = [];
  for (const program of goPrograms()) built.push(await build(program));
  return { pulumi: built[0] as string, directories: built.map((file) => path.dirname(file)) };
}

async function build(program: GoProgram): Promise<string> {
  const { name, requires, main, linkerFlags = "", env } = program;
  const hash = createHash("sha256").update(JSON.stringify(program)).digest("hex").slice(0, 10);
  const activity = `Building ${name} from its Go modules (once; it can take 10 minutes on two cores)`;
  const directory = await cached(path.join("go", `${name}-${hash}`), activity, async (cwd) => {
    if (!findOnPath("go")) throw new Error("Install Pulumi (https://www.pulumi.com/docs/install/), or Go to build it.");
    const go = (...args: string[]) => mustRun("go", args, { cwd, env: { GOWORK: "off", ...env } });
    mkdirSync(cwd);
    await go("mod", "init", "plumbline/tool");
    if (typeof main !== "string") {
      for (const [file, text] of Object.entries(main)) writeFileSync(path.join(cwd, file), text);
    }
    await go("get", ...requires);
    const flags = ["-mod=mod", "-trimpath", "-buildvcs=false", "-ldflags", `-s -w ${linkerFlags}`];
    await go("build", ...flags, "-o", path.join("bin", name), typeof main === "string" ? main : ".");
  });
  return path.join(directory, "bin", name);
}
