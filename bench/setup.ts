import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { startTestCluster, type TestCluster } from "../test/support/cluster";
import { progress } from "./measure";

/** Gives the test helpers a folder that goes with the process, and a schema cache that starts empty. */
export function useScratchFolder(): void {
  const directory = mkdtempSync(path.join(os.tmpdir(), "plumbline-bench-"));
  process.env.PLUMBLINE_TEST_RUN = directory;
  process.env.PLUMBLINE_CACHE_DIR = path.join(directory, "schema-cache");
  process.on("exit", () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
}

/** A new control plane for each part, so that one part's objects do not slow the next. */
export async function withCluster<T>(work: (cluster: TestCluster) => Promise<T>): Promise<T> {
  progress("Starting a cluster");
  const cluster = await startTestCluster();
  try {
    return await work(cluster);
  } finally {
    await cluster.stop();
  }
}

export function describeMachine(): string {
  const memory = Math.round(os.totalmem() / 2 ** 30);
  return `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${memory} GB, Node ${process.versions.node}`;
}
