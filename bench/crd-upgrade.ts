import { dump } from "js-yaml";
import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { succeeded } from "../test/support/stack";
import { largeCrd } from "./crd-upgrade-workload";
import { printGoal, printTimings, progress, timeAll, type Tool } from "./measure";
import type { Plan } from "./plan";
import { deployStack, preview } from "./tools";
import { settle } from "./workload";

const CRDS = 10;

function release(number: 1 | 2): Record<string, KubeObject> {
  return Object.fromEntries(Array.from({ length: CRDS }, (_, index) => [`crd-${index}`, largeCrd(index, number)]));
}

/** Plain and guarded previews of an operator's upgrade, which changes thousands of lines of its CRDs. */
export async function crdUpgrade(cluster: TestCluster, { runs }: Plan): Promise<void> {
  progress(`Deploying ${CRDS} large CRDs with pulumi up`);
  const [deployed, upgraded] = [release(1), release(2)];
  const stack = await deployStack(cluster, {});
  stack.write({ "objects.json": JSON.stringify(deployed) });
  succeeded(await stack.up({ env: { BENCH_GUARD: "1" } }));
  stack.write({ "objects.json": JSON.stringify(upgraded) });
  await settle(cluster);

  // Both must plan an update of each CRD, and the guard must take none of the changes for drift.
  const tool = (variant: "plain" | "guard"): Tool => ({
    ...preview(stack, cluster.kubeconfig, variant),
    blind: false,
    caches: variant === "guard",
    found: (finished) => succeeded(finished).stdout.match(/\bcrd-\d+(?= update\b)|drift in \S+/g) ?? [],
  });
  const timings = await timeAll([tool("plain"), tool("guard")], Object.keys(upgraded), runs);
  const lines = dump(upgraded, { noRefs: true, lineWidth: -1 }).split("\n").length;
  printTimings(
    `An upgrade of ${CRDS} CRDs with ${lines} lines, in ${changesBetween(deployed, upgraded)} places`,
    timings,
  );
  const [plain, guarded] = timings;
  printGoal("guarded preview / plain preview", guarded.median / plain.median, "at most", 1.2);
}

function changesBetween(before: unknown, after: unknown): number {
  if (!(before instanceof Object && after instanceof Object)) return before === after ? 0 : 1;
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  return keys.reduce((sum, key) => sum + changesBetween(Reflect.get(before, key), Reflect.get(after, key)), 0);
}
