import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import type { LocalCluster } from "../../../dev/cluster/start";

/** Jest loads each set-up and teardown file apart, so what they share lives on the global object. */
export const shared = globalThis as { plumblineRun?: string; plumblineCluster?: LocalCluster };

/** Makes the run's temporary folder, and keeps every test away from the user's own cluster. */
export function beginRun(): void {
  if (shared.plumblineRun) return;
  const directory = mkdtempSync(path.join(os.tmpdir(), "plumbline-test-"));
  shared.plumblineRun = process.env.PLUMBLINE_TEST_RUN = directory;
  process.env.KUBECONFIG = path.join(directory, "no-kubeconfig");
  process.env.PLUMBLINE_CACHE_DIR = path.join(directory, "schema-cache");
  delete process.env.KUBERNETES_SERVICE_HOST;
  delete process.env.PLUMBLINE_MODE;
  if (process.env.PLUMBLINE_KEEP) return void console.error(`\nKeeping ${directory}`);
  process.on("exit", () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
}
