import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { startLatencyProxy } from "./latency-proxy";
import { printGoal, printTimings, progress, timeAll, type Tool } from "./measure";
import { countRequests } from "./requests";
import { deployStack, diffFile, diffStack, kubectlDiff, manifestFile, preview, rawLists } from "./tools";
import { applyAll, editSome, settle, workload } from "./workload";

export const TOOLS = ["floor", "files", "stack", "kubectl", "plain", "guard", "refresh"] as const;
export type ToolName = (typeof TOOLS)[number];

export interface Plan {
  parts: string[];
  tools: ToolName[];
  size: number;
  large: number;
  runs: number;
  latencyRuns: number;
}

const LATENCY_MS = 50;
const RATIOS = [
  { what: "`diff -f` / the floor", over: "files", under: "floor", bound: "at most", goal: 2.5 },
  { what: "`kubectl diff` / `diff -f`", over: "kubectl", under: "files", bound: "at least", goal: 7 },
  { what: "`preview --refresh` / `diff --stack`", over: "refresh", under: "stack", bound: "at least", goal: 30 },
  { what: "guarded preview / plain preview", over: "guard", under: "plain", bound: "at most", goal: 1.2 },
] as const;

/** The parts that share one deployed stack: `requests`, `peers` and `latency`. */
export async function stackParts(cluster: TestCluster, plan: Plan): Promise<void> {
  const { parts, tools, size, runs, latencyRuns } = plan;
  progress(`Deploying ${size} objects with pulumi up`);
  const objects = await workload(cluster, size, 1);
  const stack = await deployStack(cluster, Object.fromEntries(objects.map((each) => [each.metadata.name, each])));
  const file = manifestFile(objects);
  if (parts.includes("requests")) {
    await countRequests(cluster, `Requests for ${size} clean objects`, [], (kubeconfig) => [
      { ...diffFile(file, kubeconfig), label: "`plumbline diff -f`, first run" },
      diffFile(file, kubeconfig),
      diffStack(stack, kubeconfig),
      ...(tools.includes("guard") ? [preview(stack, kubeconfig, "guard")] : []),
    ]);
  }
  const edited = await editSome(cluster, objects);
  await settle(cluster);

  const race = async (title: string, kubeconfig: string, rounds: number) => {
    const all: Record<ToolName, Tool> = {
      floor: rawLists(kubeconfig),
      files: diffFile(file, kubeconfig),
      stack: diffStack(stack, kubeconfig),
      kubectl: kubectlDiff(cluster, file, kubeconfig),
      plain: preview(stack, kubeconfig, "plain"),
      guard: preview(stack, kubeconfig, "guard"),
      refresh: preview(stack, kubeconfig, "refresh"),
    };
    const timings = await timeAll(
      tools.map((name) => all[name]),
      edited,
      rounds,
    );
    printTimings(title, timings);
    // The goals are for a cluster nearby.
    if (kubeconfig !== cluster.kubeconfig) return;
    for (const { what, over, under, bound, goal } of RATIOS) {
      const [a, b] = [over, under].map((name) => timings[tools.indexOf(name)]?.median);
      if (a && b) printGoal(what, a / b, bound, goal);
    }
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
