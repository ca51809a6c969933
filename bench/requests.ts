import { FaultProxy, type SeenRequest } from "../test/support/fault-proxy";
import type { TestCluster } from "../test/support/cluster";
import { printTable, progress, runChecked, type Tool } from "./measure";

const COLUMNS = ["lists", "single reads", "discovery and schemas", "dry runs", "writes"];

/** Prints a table of each tool's requests, as a proxy saw them, and returns their totals. */
export async function countRequests(
  cluster: TestCluster,
  title: string,
  edited: string[],
  toolsAt: (kubeconfig: string) => Tool[],
): Promise<{ label: string; total: number }[]> {
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  const counted: { label: string; sorts: string[] }[] = [];
  try {
    for (const tool of toolsAt(proxy.kubeconfig())) {
      progress(`Counting the requests of ${tool.label}`);
      proxy.clear();
      await runChecked(tool, edited);
      counted.push({ label: tool.label, sorts: proxy.seen(/./).map(sortOf) });
    }
  } finally {
    await proxy.stop();
  }
  const rows = counted.map(({ label, sorts }) => [
    label,
    ...COLUMNS.map((column) => sorts.filter((sort) => sort === column).length),
    sorts.length,
  ]);
  printTable(title, [["command", ...COLUMNS, "in all"], ...rows]);
  return counted.map(({ label, sorts }) => ({ label, total: sorts.length }));
}

function sortOf({ write, dryRun, path }: SeenRequest): string {
  if (write) return "writes";
  if (dryRun) return "dry runs";
  if (/^\/(openapi\/|api(\/v1)?$|apis(\/[^/]+\/[^/]+)?$)/.test(path)) return "discovery and schemas";
  return path.includes("limit=") ? "lists" : "single reads";
}
