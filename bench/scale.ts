import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { printGoal, printTimings, progress, timeAll, type Tool } from "./measure";
import type { Plan } from "./plan";
import { diffFile, manifestFile, rawLists } from "./tools";
import { applyAll, editSome, settle, workload } from "./workload";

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
  // The time may grow a tenth faster than the number of objects.
  printGoal(`${large} objects / ${size} objects`, big.median / small.median, "at most", (11 * large) / (10 * size));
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
