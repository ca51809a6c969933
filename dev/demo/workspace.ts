// Where the demo runs: a new cluster, and a temporary folder for every file that its commands write.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { startCluster } from "../cluster/start";
import { interruptible, repository } from "../process";
import { pulumiSandbox } from "../sandbox";
import { condaPackages, kubernetesPrograms } from "../toolchain/conda";
import { pulumiTools } from "../toolchain/pulumi";
import { linkDependencies, quickPackage } from "../transpile";

export interface Workspace {
  /** The Pulumi project, with the chart in it. */
  cwd: string;
  /** It has `pulumi`, `kubectl`, `helm` and `plumbline` on PATH. */
  env: NodeJS.ProcessEnv;
  /** Ctrl-C aborts it. */
  signal: AbortSignal;
}

/** Installs the programs that are lacking, and does the work. However that ends, the cluster and the folder go. */
export async function inWorkspace<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const programs = [await kubernetesPrograms(), path.join(await condaPackages(["kubernetes-helm=4"]), "bin")];
  const pulumi = await pulumiTools(["nodejs"]);
  return interruptible(async (signal) => {
    console.log("Starting a throwaway cluster: etcd, kube-apiserver, kube-controller-manager and a simulated node.");
    const cluster = await startCluster();
    const directory = mkdtempSync(path.join(os.tmpdir(), "plumbline-demo-"));
    try {
      signal.throwIfAborted();
      const { project, bin } = layOut(directory);
      const { env } = await pulumiSandbox(path.join(directory, "pulumi"), cluster.kubeconfig, pulumi);
      const PATH = [bin, ...programs, env.PATH].join(path.delimiter);
      return await work({ cwd: project, env: { ...env, ...ownSettings(directory), PATH }, signal });
    } finally {
      await cluster.stop();
      rmSync(directory, { recursive: true, force: true });
      console.log("\nThe cluster and the demo's files are gone.");
    }
  });
}

/** Copies the root project and the chart, and installs the library beside them, so nothing is written in the checkout. */
function layOut(directory: string): { project: string; bin: string } {
  const project = path.join(directory, "project");
  for (const name of ["Pulumi.yaml", "examples/pod"]) {
    cpSync(path.join(repository, name), path.join(project, name), { recursive: true });
  }
  cpSync(path.join(__dirname, "chart"), path.join(project, "chart"), { recursive: true });
  writeFileSync(path.join(project, "package.json"), "{}");

  const library = path.join(directory, "library");
  quickPackage(library);
  linkDependencies(project, library);
  const bin = path.join(directory, "bin");
  const commandLine = path.join(library, "dist", "cli", "main.js");
  mkdirSync(bin);
  chmodSync(commandLine, 0o755);
  symlinkSync(commandLine, path.join(bin, "plumbline"));
  return { project, bin };
}

/** The user's own settings could lead out of the demo: HELM_KUBEAPISERVER to a cluster, PLUMBLINE_WEBHOOK_URL to a chat. */
function ownSettings(directory: string): NodeJS.ProcessEnv {
  const ambient = Object.keys(process.env).filter((name) => /^(HELM|KUBECTL|PLUMBLINE)_/.test(name));
  const folders = ["KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "PLUMBLINE_CACHE_DIR"];
  return {
    ...Object.fromEntries(ambient.map((name) => [name, undefined])),
    ...Object.fromEntries(folders.map((name) => [name, path.join(directory, name.toLowerCase())])),
    KUBERC: "off",
    TMPDIR: directory,
  };
}
