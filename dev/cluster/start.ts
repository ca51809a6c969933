import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { repository } from "../process";
import { kubernetesPrograms } from "../toolchain/conda";
import type { ControlPlaneSettings } from "./control-plane";

export interface ClusterOptions {
  /** A minor version. The default is PLUMBLINE_KUBERNETES, or 1.34. */
  version?: string;
  apiServerFlags?: string[];
}

export interface LocalCluster {
  /** Has the kubeconfig and the logs, until the cluster stops. */
  directory: string;
  kubeconfig: string;
  stopped: Promise<unknown>;
  stop(): Promise<void>;
  /** Resolves once it serves again. */
  restartApiServer(pauseMs: number): Promise<void>;
}

/** Starts a control plane and its simulated node. They end with this process at the latest. */
export async function startCluster({ version, apiServerFlags = [] }: ClusterOptions = {}): Promise<LocalCluster> {
  const programs = await kubernetesPrograms(version);
  const directory = mkdtempSync(path.join(os.tmpdir(), "plumbline-cluster-"));
  const settings: ControlPlaneSettings = { directory, programs, apiServerFlags };
  const args = [
    path.join(repository, "dev", "run.js"),
    path.join(__dirname, "supervisor.ts"),
    JSON.stringify(settings),
  ];
  // In a process group of its own, so that Ctrl-C lets Pulumi finish before the cluster goes.
  const supervisor = spawn(process.execPath, args, { detached: true, stdio: ["pipe", "pipe", "inherit"] });
  const stopped = once(supervisor, "exit");
  const ready = await Promise.race([once(supervisor.stdout, "data").then(() => true), stopped.then(() => false)]);
  if (!ready) throw new Error("The local cluster did not start.");
  return {
    directory,
    kubeconfig: path.join(directory, "kubeconfig"),
    stopped,
    async restartApiServer(pauseMs) {
      supervisor.stdin.write(String(pauseMs));
      await once(supervisor.stdout, "data");
    },
    async stop() {
      supervisor.stdin.destroy();
      await stopped;
    },
  };
}
