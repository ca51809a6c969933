import { mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { pathWith } from "./process";
import { cacheDirectory } from "./toolchain/cache";
import { type PulumiTools, pulumiTools } from "./toolchain/pulumi";

export interface Sandbox {
  pulumi: string;
  /** For `run`: it has `pulumi` on PATH, and none of the user's Pulumi settings. */
  env: NodeJS.ProcessEnv;
}

/** A Pulumi whose state and home are in `directory`, and that knows one cluster. */
export async function pulumiSandbox(directory: string, kubeconfig: string, tools?: PulumiTools): Promise<Sandbox> {
  const { pulumi, directories } = tools ?? (await pulumiTools());
  const [home, state] = [path.join(directory, "home"), path.join(directory, "state")];
  const plugins = path.join(cacheDirectory(), "pulumi-plugins");
  for (const each of [home, state, plugins]) mkdirSync(each, { recursive: true });
  symlinkSync(plugins, path.join(home, "plugins"));
  const ambient = Object.keys(process.env).filter((name) => /^(PULUMI_|PLUMBLINE_MODE$)/.test(name));
  const env = {
    ...Object.fromEntries(ambient.map((name) => [name, undefined])),
    PATH: pathWith(...directories),
    KUBECONFIG: kubeconfig,
    PULUMI_HOME: home,
    PULUMI_BACKEND_URL: pathToFileURL(state).href,
    PULUMI_CONFIG_PASSPHRASE: "local",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: String(directories.length > 0),
    PULUMI_NODEJS_TRANSPILE_ONLY: "true",
    NODE_COMPILE_CACHE: path.join(path.dirname(directory), "node-compile-cache"),
  };
  return { pulumi, env };
}

/** True of the lines that a Pulumi built from source prints about where its plugins are and how old they are. */
export function isToolchainNoise(line: string): boolean {
  return /using pulumi-\S+ from \$PATH|resource plugin kubernetes is expected to have version/.test(line);
}
