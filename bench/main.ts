// npm run bench: docs/performance.md gives the method. Tables go to stdout, and progress to stderr.
import { script } from "../dev/process";
import { kubernetesVersion } from "../dev/toolchain/conda";
import type { TestCluster } from "../test/support/cluster";
import { crdUpgrade } from "./crd-upgrade";
import { growth } from "./growth";
import { printGoals, progress } from "./measure";
import { namespaces } from "./namespaces";
import { type Plan, readPlan } from "./plan";
import { crowd, scale } from "./scale";
import { describeMachine, useScratchFolder, withCluster } from "./setup";
import { stackParts } from "./stack-parts";
import { watch } from "./watch";

/** Each function runs once, on a cluster of its own. */
const PARTS: Record<string, (cluster: TestCluster, plan: Plan) => Promise<void>> = {
  requests: stackParts,
  peers: stackParts,
  latency: stackParts,
  namespaces,
  crds: crdUpgrade,
  scale,
  growth,
  watch,
  crowd,
};
/** These run only when they are named. */
const EXTRA_PARTS = ["latency", "crowd"];

script(async () => {
  const allParts = Object.keys(PARTS);
  const usualParts = allParts.filter((part) => !EXTRA_PARTS.includes(part));
  const plan = readPlan(allParts, usualParts);
  useScratchFolder();
  console.log(`${describeMachine()}, Kubernetes ${kubernetesVersion()}`);
  const failed: string[] = [];
  for (const part of new Set(plan.parts.flatMap((name) => PARTS[name] ?? []))) {
    // A run is long, so one part's failure does not cost the others' figures.
    await withCluster((cluster) => part(cluster, plan)).catch((error: unknown) => {
      console.error(error);
      failed.push(...plan.parts.filter((name) => PARTS[name] === part));
    });
  }
  printGoals();
  if (failed.length > 0) throw new Error(`These parts failed: ${failed.join(", ")}.`);
  progress("Done");
});
