import type { TestCluster } from "../test/support/cluster";
import { startLatencyProxy } from "./latency-proxy";
import { printGoal, printTimings, progress, timeAll, type Tool } from "./measure";
import type { Plan, ToolName } from "./plan";
import { countRequests } from "./requests";
import { deployStack, diffFile, diffStack, kubectlDiff, manifestFile, preview, rawLists } from "./tools";
import { editSome, settle, workload } from "./workload";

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
