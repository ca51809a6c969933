import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { FaultProxy, type SeenRequest } from "../test/support/fault-proxy";
import { startLatencyProxy } from "./latency-proxy";
import { printGoal, printTable, printTimings, progress, runChecked, timeAll, type Tool } from "./measure";
import { deployStack, diffFile, diffStack, kubectlDiff, manifestFile, preview, rawLists } from "./tools";
import { applyAll, editSome, settle, workload } from "./workload";

export interface Plan {
  parts: string[];
  size: number;
  large: number;
  runs: number;
  latencyRuns: number;
}

const LATENCY_MS = 50;

/** The parts that share one deployed stack: `requests`, `peers` and `latency`. */
export async function stackParts(cluster: TestCluster, { parts, size, runs, latencyRuns }: Plan): Promise<void> {
  progress(`Deploying ${size} objects with pulumi up`);
  const objects = await workload(cluster, size, 1);
  const stack = await deployStack(cluster, Object.fromEntries(objects.map((each) => [each.metadata.name, each])));
  const file = manifestFile(objects);
  if (parts.includes("requests")) {
    await countRequests(cluster, `Requests for ${size} clean objects`, (kubeconfig) => [
      { ...diffFile(file, kubeconfig), label: "`plumbline diff -f`, first run" },
      diffFile(file, kubeconfig),
      diffStack(stack, kubeconfig),
      preview(stack, kubeconfig, "guard"),
    ]);
  }
  const edited = await editSome(cluster, objects);
  await settle(cluster);

  const race = async (title: string, kubeconfig: string, rounds: number) => {
    const timings = await timeAll(
      [
        rawLists(kubeconfig),
        diffFile(file, kubeconfig),
        diffStack(stack, kubeconfig),
        kubectlDiff(cluster, file, kubeconfig),
        preview(stack, kubeconfig, "plain"),
        preview(stack, kubeconfig, "guard"),
        preview(stack, kubeconfig, "refresh"),
      ],
      edited,
      rounds,
    );
    const [, files, state, kubectl, plain, guarded, refreshed] = timings;
    printTimings(title, timings);
    printGoal("`preview --refresh` / `diff --stack`", refreshed.median / state.median, "at least", 20);
    printGoal("`kubectl diff` / `diff -f`", kubectl.median / files.median, "at least", 4);
    printGoal("guarded preview / plain preview", guarded.median / plain.median, "at most", 1.3);
  };
  const title = `${size} objects, ${edited.length} edited`;
  if (parts.includes("peers")) await race(title, cluster.kubeconfig, runs);
  if (parts.includes("latency")) {
    const proxy = await startLatencyProxy(cluster, LATENCY_MS);
    await race(`${title}, ${LATENCY_MS} ms away`, proxy.kubeconfig, latencyRuns).finally(proxy.stop);
  }
}

/** `diff -f` at the usual size, and again once the same namespaces have grown to the large one. */
export async function scale(cluster: TestCluster, { size, large, runs }: Plan): Promise<void> {
  const all = await workload(cluster, large, 0);
  const measure = async (count: number, existing: number) => {
    progress(`Applying ${count - existing} objects`);
    const objects = all.slice(0, count);
    await applyAll(cluster, objects.slice(existing));
    const edited = await editSome(cluster, objects);
    await settle(cluster);
    const tools: [Tool, Tool] = [rawLists(cluster.kubeconfig), diffFile(manifestFile(objects), cluster.kubeconfig)];
    const timings = await timeAll(tools, edited, runs);
    printTimings(`Scale: ${count} objects, ${edited.length} edited`, timings);
    return timings[1];
  };
  const small = await measure(size, 0);
  const big = await measure(large, size);
  printGoal(`${large} objects / ${size} objects`, big.median / small.median, "at most", (11 * large) / size / 10);
  printGoal("Peak memory in MB", big.megabytes ?? Infinity, "at most", 600);
}

/** Five ConfigMaps alone in a namespace, and five whose names sort after a crowd of others. */
export async function crowd(cluster: TestCluster, { large, runs }: Plan): Promise<void> {
  const configMaps = (namespace: string, prefix: string, length: number): KubeObject[] =>
    Array.from({ length }, (_, index) => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: `${prefix}-${index}`, namespace },
      data: { LOG_LEVEL: "info" },
    }));
  const five = async (label: string, others: number): Promise<Tool> => {
    const namespace = await cluster.namespace("crowd");
    const own = configMaps(namespace, "configmap", 5);
    await applyAll(cluster, [...own, ...configMaps(namespace, "another", others)]);
    await editSome(cluster, own);
    return { ...diffFile(manifestFile(own), cluster.kubeconfig), label };
  };
  progress(`Applying ${large} other objects`);
  const tools: [Tool, Tool] = [await five("alone", 0), await five(`among ${large} others`, large)];
  await settle(cluster);
  const timings = await timeAll(tools, ["configmap-0"], runs);
  printTimings("`plumbline diff -f` of five objects", timings);
}

async function countRequests(cluster: TestCluster, title: string, toolsAt: (kubeconfig: string) => Tool[]) {
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  const columns = ["lists", "single reads", "discovery and schemas", "dry runs", "writes"];
  const rows = [["command", ...columns]];
  try {
    for (const tool of toolsAt(proxy.kubeconfig())) {
      progress(`Counting the requests of ${tool.label}`);
      proxy.clear();
      await runChecked(tool, []);
      const sorts = proxy.seen(/./).map(sortOf);
      rows.push([tool.label, ...columns.map((column) => String(sorts.filter((sort) => sort === column).length))]);
    }
  } finally {
    await proxy.stop();
  }
  printTable(title, rows);
}

function sortOf({ write, dryRun, path }: SeenRequest): string {
  if (write) return "writes";
  if (dryRun) return "dry runs";
  if (/^\/(openapi\/|api(\/v1)?$|apis(\/[^/]+\/[^/]+)?$)/.test(path)) return "discovery and schemas";
  return path.includes("limit=") ? "lists" : "single reads";
}
