import { readFileSync } from "node:fs";
import path from "node:path";
import { findOnPath } from "../process";
import { buildGoProgram, type GoProgram } from "./go";
import { providerSchema } from "./provider-schema";

const CLI = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
const CLI_VERSION = "v3.248.0";
const YAML_HOST = "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml";
const PROVIDER_4_25_0 = "github.com/pulumi/pulumi-kubernetes/provider/v4@v4.0.0-20260115033456-f47bc2d6f199";

export type Language = "nodejs" | "yaml";

/** A change to one of these, even to the order of its keys, builds it again: the cache goes by its JSON. */
function goPrograms(languages: Language[]): GoProgram[] {
  const source = (file: string) => readFileSync(path.join(__dirname, file), "utf8");
  const cli = ["-tool", `${CLI}@${CLI_VERSION}`];
  const hosts: Record<Language, GoProgram> = {
    nodejs: { name: "pulumi-language-nodejs", requires: cli, main: { "main.go": source("node-host.go") } },
    yaml: { name: "pulumi-language-yaml", requires: ["-tool", `${YAML_HOST}@v1.36.0`], main: YAML_HOST },
  };
  return [
    {
      name: "pulumi",
      requires: cli,
      main: CLI,
      linkerFlags: `-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${CLI_VERSION}`,
    },
    ...languages.map((language) => hosts[language]),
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

/** The `pulumi` on PATH as it is, or else one built from its Go modules, with the hosts of these languages. */
export async function pulumiTools(languages: Language[] = ["nodejs", "yaml"]): Promise<PulumiTools> {
  const installed = findOnPath("pulumi");
  if (installed) return { pulumi: installed, directories: [] };
  const built: string[] = [];
  const advice = "Install Pulumi (https://www.pulumi.com/docs/install/), or Go to build it.";
  for (const program of goPrograms(languages)) built.push(await buildGoProgram(program, advice));
  return { pulumi: built[0] as string, directories: built.map((file) => path.dirname(file)) };
}
