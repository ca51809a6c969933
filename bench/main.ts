// npm run bench: docs/performance.md gives the method. Tables go to stdout, and progress to stderr.
import { parseArgs } from "node:util";
import { script } from "../dev/process";
import { kubernetesVersion } from "../dev/toolchain/conda";
import type { TestCluster } from "../test/support/cluster";
import { crdUpgrade } from "./crd-upgrade";
import { growth } from "./growth";
import { printGoals, progress } from "./measure";
import { namespaces } from "./namespaces";
import { crowd, type Plan, scale, stackParts, TOOLS } from "./parts";
import { describeMachine, useScratchFolder, withCluster } from "./setup";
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
/** These have no goal, and run only when they are named. */
const EXTRA_PARTS = ["latency", "crowd"];

function readPlan(): Plan {
  const { values } = parseArgs({
    options: {
      parts: { type: "string" },
      tools: { type: "string" },
      size: { type: "string", default: "1000" },
      large: { type: "string" },
      runs: { type: "string", default: "3" },
      "latency-runs": { type: "string", default: "1" },
    },
  });
  const count = (option: keyof typeof values, fallback = 0, least = 1) => {
    const value = Number(values[option] ?? fallback);
    if (!Number.isInteger(value) || value < least) throw new Error(`--${option} takes a whole number from ${least}.`);
    return value;
  };
  const some = <Name extends string>(option: "parts" | "tools", known: readonly Name[], usual = known): Name[] => {
    const named = values[option] === "all" ? known : (values[option]?.split(",") ?? usual);
    const chosen = known.filter((name) => named.includes(name));
    if (chosen.length < new Set(named).size) throw new Error(`--${option} takes all, or some of ${known.join(",")}.`);
    return chosen;
  };
  const usualParts = Object.keys(PARTS).filter((part) => !EXTRA_PARTS.includes(part));
  const size = count("size");
  return {
    parts: some("parts", Object.keys(PARTS), usualParts),
    tools: some("tools", TOOLS),
    size,
    large: count("large", size * 10, size),
    runs: count("runs"),
    latencyRuns: count("latency-runs"),
  };
}

script(async () => {
  const plan = readPlan();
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
